// Reverses each block's part of an array, which it first copies to shared memory.
constexpr int kThreads = 256;

template <class Copy>
__device__ void reverse(Copy copy, const uint4* in, uint4* out) {
  __shared__ uint4 part[kThreads];
  const int thread = blockIdx.x * kThreads + threadIdx.x;
  copy(&part[threadIdx.x], &in[thread]);
  __syncthreads();
  out[thread] = part[kThreads - 1 - threadIdx.x];
}

extern "C" __global__ void through_registers(const uint4* in, uint4* out) {
  reverse([](uint4* to, const uint4* from) { *to = *from; }, in, out);
}

extern "C" __global__ void straight_from_l2(const uint4* in, uint4* out) {
  const auto copy = [](uint4* to, const uint4* from) {
    const unsigned address = __cvta_generic_to_shared(to);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(address), "l"(from) : "memory");
  };
  reverse(copy, in, out);
}
