// Dependent latencies. One thread follows a chain in which each value is the next address, so no arithmetic is timed.
typedef unsigned long long Pointer;

constexpr unsigned kUnrolled = 64;

// Takes `warm` steps, then returns the cycles for each of `timed` more. Both are multiples of kUnrolled.
template <class Value, class Step>
__device__ float cycles_per_step(Value at, unsigned warm, unsigned timed, Step step) {
  unsigned start = 0;
#pragma unroll 1
  for (unsigned done = 0; done < warm + timed; done += kUnrolled) {
    if (done <= warm) start = clock();
#pragma unroll
    for (unsigned i = 0; i < kUnrolled; ++i) at = step(at);
  }
  // No chain holds this value, but the clock has to wait to find that out.
  if (at == Value(1)) return 0;
  return float(unsigned(clock()) - start) / timed;
}

// Joins `lines` lines of 128 bytes in one ring that jumps about.
extern "C" __global__ void link(Pointer* ring, unsigned lines) {
  const unsigned line = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned prime = 2654435761u;
  if (line < lines) ring[line * 16] = Pointer(ring + (line + prime % lines) % lines * 16);
}

// The thread's number keeps the address off AMD's scalar path.
extern "C" __global__ void chase_global(Pointer* ring, unsigned warm, unsigned timed, float* cycles) {
  *cycles = cycles_per_step(Pointer(ring + threadIdx.x), warm, timed, [](Pointer at) {
    asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(at));
    return at;
  });
}

extern "C" __global__ void chase_shared(unsigned warm, unsigned timed, float* cycles) {
  __shared__ volatile unsigned cell;
  const unsigned address = __cvta_generic_to_shared((const void*)&cell);
  cell = address;
  *cycles = cycles_per_step(address, warm, timed, [](unsigned at) {
    asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(at));
    return at;
  });
}

// Each texel holds the number of the next.
extern "C" __global__ void chase_texture(cudaTextureObject_t ring, unsigned warm, unsigned timed, float* cycles) {
  *cycles = cycles_per_step(0, warm, timed, [=](int at) { return tex1Dfetch<int>(ring, at); });
}

// Each word holds the offset of the next, in bytes.
__constant__ unsigned offsets[16384];

// These two are so quick that a step has to be four links long, or the loop would show.
#define FOUR_TIMES(text) text text text text

extern "C" __global__ void chase_constant(unsigned warm, unsigned timed, float* cycles) {
  const auto four_links = [](unsigned at) {
    asm volatile(FOUR_TIMES("{ .reg .u32 b; mov.u32 b, offsets; add.u32 %0, %0, b; ld.const.u32 %0, [%0]; }")
                 : "+r"(at));
    return at;
  };
  *cycles = cycles_per_step(0u, warm, timed, four_links) / 4;
}

extern "C" __global__ void chase_arithmetic(unsigned warm, unsigned timed, float* cycles) {
  const auto four_links = [](float at) {
    asm volatile(FOUR_TIMES("mul.f32 %0, %0, %0;") : "+f"(at));
    return at;
  };
  *cycles = cycles_per_step(*cycles, warm, timed, four_links) / 4;
}
