// Each warp reads a patch of its own again and again. A patch is `rows` rows of 128 bytes.
extern "C" __global__ void revisit(const unsigned* patches, int rows, int rounds, unsigned* sums) {
  const unsigned* patch = patches + threadIdx.y * rows * 32;
  unsigned sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll 1
    for (int row = 0; row < rows; row += 4) {
      const unsigned* word = patch + row * 32 + (threadIdx.x + round) % 32;
      sum += word[0] + word[32] + word[64] + word[96];
    }
  }
  sums[threadIdx.y * 32 + threadIdx.x] = sum;
}
