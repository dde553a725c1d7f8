// Each thread keeps many values, but needs only a few of them in its inner loop. That loop follows links through a
// table, so only other warps can hide its latency.
constexpr int kCold = 32, kHot = 12, kSteps = 40, kLinks = 4;

template <int kCount>
__device__ void stir(unsigned (&values)[kCount], unsigned word) {
#pragma unroll
  for (int i = 0; i < kCount; ++i) values[i] += values[(i + 1) % kCount] + word;
}

extern "C" __global__ void mix(const unsigned* links, int rounds, unsigned* out) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned cold[kCold], hot[kHot], at = thread / 32;
  for (int i = 0; i < kCold; ++i) cold[i] = thread << i;
  for (int i = 0; i < kHot; ++i) hot[i] = thread >> i;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll 1
    for (int step = 0; step < kSteps; ++step) {
      for (int i = 0; i < kLinks; ++i) at = __ldcg(links + at);
      stir(hot, at);
    }
    stir(cold, hot[0]);
  }
  unsigned all = 0;
  for (int i = 0; i < kCold; ++i) all ^= cold[i];
  out[thread] = all;
}
