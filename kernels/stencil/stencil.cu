// Sums a cross of pixels around each pixel. The input has a margin on every side, so no thread tests for an edge.
constexpr int kRadius = 8, kMargin = 32, kTile = 32, kRowsAtOnce = 8;

template <class Read>
__device__ void stencil(Read read, float* out) {
#pragma unroll 1
  for (int x = threadIdx.x, y = threadIdx.y; y < kTile; y += kRowsAtOnce) {
    float sum = read(x, y);
#pragma unroll
    for (int r = 1; r <= kRadius; ++r) sum += read(x - r, y) + read(x + r, y) + read(x, y - r) + read(x, y + r);
    out[((blockIdx.y * kTile + y) * gridDim.x + blockIdx.x) * kTile + x] = sum;
  }
}

constexpr int kWidth = 256, kPitch = kWidth + 2 * kMargin;

__device__ const float* corner_of_tile(const float* in) {
  return in + (kMargin + blockIdx.y * kTile) * kPitch + kMargin + blockIdx.x * kTile;
}

extern "C" __global__ void through_l1(const float* in, float* out) {
  const float* corner = corner_of_tile(in);
  stencil([=](int x, int y) { return corner[y * kPitch + x]; }, out);
}

extern "C" __global__ void through_shared(const float* in, float* out) {
  constexpr int kSide = kTile + 2 * kRadius;
  __shared__ float tile[kSide][kSide];
  const float* first = corner_of_tile(in) - kRadius * kPitch - kRadius;
#pragma unroll
  for (int row = 0; row < kSide; row += kRowsAtOnce) {
    const int x = threadIdx.x, y = row + threadIdx.y;
    tile[y][x] = first[y * kPitch + x];
    if (x + kTile < kSide) tile[y][x + kTile] = first[y * kPitch + x + kTile];
  }
  __syncthreads();
  stencil([&](int x, int y) { return tile[kRadius + y][kRadius + x]; }, out);
}
