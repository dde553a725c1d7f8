// Each thread sums 32 neighbouring rows of its column. A block keeps its part of the image in shared memory.
constexpr int kWidth = 512, kTaps = 32, kRows = 8;

extern "C" __global__ void sum_down(const unsigned* in, unsigned* out) {
  __shared__ unsigned tile[kRows + kTaps][64];
  const int x = blockIdx.x * 32 + threadIdx.x, top = blockIdx.y * kRows;
  for (int row = threadIdx.y; row < kRows + kTaps; row += kRows) tile[row][threadIdx.x] = in[(top + row) * kWidth + x];
  __syncthreads();
  unsigned sum = 0;
  for (int i = 0; i < kTaps; ++i) sum += tile[threadIdx.y + i][threadIdx.x];
  out[(top + threadIdx.y) * kWidth + x] = sum;
}
