// Every block reads the same buffer again and again, so its size decides which cache sets the rate.

__device__ float product(float a, float b) { return a * b; }
__device__ float product(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

// A team of kThreads, which may be the blocks of several neighbouring cores, first fills the caches, then makes
// `passes` that each block times. `length` is a multiple of kThreads * kSteps.
template <int kThreads, int kSteps, class Sum, class Read>
__device__ void reread(Read read, int length, int passes, Sum* sums, unsigned* cycles) {
  unsigned core, began = 0;
  asm("mov.u32 %0, %%smid;" : "=r"(core));
  const int thread = (core * blockDim.x + threadIdx.x) % kThreads;
  Sum sum = 0;
  const auto make_passes = [&](int count) {
    constexpr int kRun = kThreads * kSteps;
#pragma unroll 4
    for (int run = 0, i = thread; run < count * (length / kRun); ++run, i = i + kRun < length ? i + kRun : thread) {
#pragma unroll
      for (int step = 0; step < kSteps; ++step) sum += read(i, step * kThreads);
    }
  };
#pragma unroll 1
  for (int timed = 0; timed < 2; ++timed) {
    __syncthreads();
    began = clock();
    make_passes(timed ? passes : length < 4 * kThreads * kSteps ? 4 : 1);  // enough to fetch all the code
  }
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x == 0) cycles[blockIdx.x] = unsigned(clock()) - began;
}

extern "C" __global__ void reread_8(const double* __restrict__ in, int bytes, int passes, double* sums,
                                    unsigned* cycles) {
  reread<256, 8>([=](int i, int ahead) { return (in + i)[ahead]; }, bytes / 8, passes, sums, cycles);
}

// These multiply the buffer's two halves.
template <int kSteps, class Element>
__device__ void reread_halves(const Element* __restrict__ in, int bytes, int passes, float* sums, unsigned* cycles) {
  const int half = bytes / 2 / sizeof(Element);
  const auto read = [=](int i, int ahead) { return product((in + i)[ahead], (in + half + i)[ahead]); };
  reread<512, kSteps>(read, half, passes, sums, cycles);
}

extern "C" __global__ void reread_4(const float* __restrict__ in, int bytes, int passes, float* sums,
                                    unsigned* cycles) {
  reread_halves<4>(in, bytes, passes, sums, cycles);
}

extern "C" __global__ void reread_16(const float4* __restrict__ in, int bytes, int passes, float* sums,
                                     unsigned* cycles) {
  reread_halves<2>(in, bytes, passes, sums, cycles);
}

// The steady state of a long grid in which block b reads part b % parts of a buffer, in 32 steps of 16 KiB. Each block
// here stands for all that would follow each other in its place, and is as far behind its neighbour as they would be.
// `first` and `count` are in fours of steps.
extern "C" __global__ void __launch_bounds__(1024, 2)
    reread_parts(const double* __restrict__ in, unsigned parts, unsigned first, unsigned count, double* sums) {
  first += (gridDim.x - 1 - blockIdx.x) * 8 / gridDim.x;
  double sum = 0;
#pragma unroll 1
  for (unsigned four = first; four < first + count; ++four) {
    const unsigned part = (four / 8 * gridDim.x + blockIdx.x) % parts;
    const double* at = in + 2048 * (four % 8 * 4 * parts + part) + threadIdx.x;
#pragma unroll
    for (int step = 0; step < 4; ++step, at += 2048 * parts) sum += at[0] * at[1024];
  }
  if (sum != 0) *sums = sum;
}

// The lanes are `stride` words apart, and every load hits. A pass is 32 loads.
extern "C" __global__ void reread_strided(const float* in, int stride, int passes, float* sums, unsigned* cycles) {
  const float* at = in + threadIdx.x % 64 * stride;
  unsigned began = 0;
  float sum = 0;
#pragma unroll 1
  for (int pass = 0; pass <= passes; ++pass) {
    if (pass == 1) __syncthreads(), began = clock();
#pragma unroll
    for (int repeat = 0; repeat < 4; ++repeat) {
      for (int i = 0; i < 32; i += 8) sum += at[i] * at[i + 4];
      if (sum != 0) *sums = sum;  // never, but with the next line it makes the compilers load again
      asm volatile("" ::: "memory");
    }
  }
  __syncthreads();
  if (threadIdx.x == 0) *cycles = unsigned(clock()) - began;
}
