// Transposes a square matrix through a tile in shared memory, so that global reads and writes both run along rows.
constexpr int kTile = 32, kRowsAtOnce = 8;

template <int kPadding>
__device__ void transpose(const float* in, int side, float* out) {
  __shared__ float tile[kTile][kTile + kPadding];
  const int x = threadIdx.x, left = blockIdx.x * kTile, top = blockIdx.y * kTile;
  for (int row = 0; row < kTile; row += kRowsAtOnce) {
    const int y = row + threadIdx.y;
    tile[y][x] = in[(top + y) * side + left + x];
  }
  __syncthreads();
  for (int row = 0; row < kTile; row += kRowsAtOnce) {
    const int y = row + threadIdx.y;
    out[(left + y) * side + top + x] = tile[x][y];
  }
}

extern "C" __global__ void unpadded(const float* in, int side, float* out) { transpose<0>(in, side, out); }
extern "C" __global__ void padded(const float* in, int side, float* out) { transpose<1>(in, side, out); }
