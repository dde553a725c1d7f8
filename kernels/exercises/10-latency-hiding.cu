// Each thread follows four chains of links, and sums where they end.
constexpr int kChains = 4, kSteps = 24;

extern "C" __global__ void follow(const unsigned* links, unsigned* out) {
  unsigned at[kChains];
  for (int chain = 0; chain < kChains; ++chain) at[chain] = chain * 32 + threadIdx.x;
  for (int chain = 0; chain < kChains; ++chain) {
#pragma unroll 1
    for (int step = 0; step < kSteps; ++step) at[chain] = links[at[chain]];
  }
  out[threadIdx.x] = at[0] + at[1] + at[2] + at[3];
}
