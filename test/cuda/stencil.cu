// Jacobi relaxation in pitched memory, with weights in constant memory, until a reduction finds that it has settled.
#include <algorithm>
#include <cmath>
#include <vector>

#include "check.h"

constexpr int kWidth = 70, kHeight = 40, kTile = 16;
constexpr float kTolerance = 0.04f;

__constant__ float weights[2];  // across and down
__device__ int largest_change;  // the bits of a positive float, which order as it does

struct Grid {
  char* start;
  size_t pitch;
  __device__ float& at(int x, int y) const { return reinterpret_cast<float*>(start + y * pitch)[x]; }
};

__global__ void relax(Grid from, Grid to) {
  __shared__ float tile[kTile + 2][kTile + 2];
  for (int i = threadIdx.y * kTile + threadIdx.x; i < (kTile + 2) * (kTile + 2); i += kTile * kTile) {
    const int x = blockIdx.x * kTile + i % (kTile + 2), y = blockIdx.y * kTile + i / (kTile + 2);
    tile[i / (kTile + 2)][i % (kTile + 2)] = from.at(min(x, kWidth - 1), min(y, kHeight - 1));
  }
  __syncthreads();
  const int u = threadIdx.x + 1, v = threadIdx.y + 1, x = blockIdx.x * kTile + u, y = blockIdx.y * kTile + v;
  if (x >= kWidth - 1 || y >= kHeight - 1) return;
  to.at(x, y) = weights[0] * (tile[v][u - 1] + tile[v][u + 1]) + weights[1] * (tile[v - 1][u] + tile[v + 1][u]);
}

__global__ void measure(Grid before, Grid after) {
  float change = 0;
  for (int x = threadIdx.x; x < kWidth; x += warpSize) {
    change = fmaxf(change, fabsf(after.at(x, blockIdx.x) - before.at(x, blockIdx.x)));
  }
  for (int step = 16; step; step /= 2) change = fmaxf(change, __shfl_down_sync(~0u, change, step));
  if (threadIdx.x == 0) atomicMax(&largest_change, __float_as_int(change));
}

int main() {
  const float host_weights[]{0.3f, 0.2f};
  const size_t row = kWidth * sizeof(float);
  std::vector<float> expected(kWidth * kHeight), found(expected.size());
  for (float& value : expected) value = next_random() % 100 / 100.0f;
  Grid grids[2];
  for (Grid& grid : grids) {
    OK(cudaMallocPitch(&grid.start, &grid.pitch, row, kHeight));
    OK(cudaMemcpy2D(grid.start, grid.pitch, expected.data(), row, row, kHeight, cudaMemcpyHostToDevice));
  }
  OK(cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights));

  int steps = 0;
  for (float change = 1; change > kTolerance && steps < 12; ++steps) {
    const int zero = 0;
    OK(cudaMemcpyToSymbol(largest_change, &zero, sizeof zero));
    relax<<<dim3((kWidth + kTile - 1) / kTile, (kHeight + kTile - 1) / kTile), dim3(kTile, kTile)>>>(grids[0],
                                                                                                     grids[1]);
    measure<<<kHeight, 32>>>(grids[0], grids[1]);
    OK(cudaMemcpyFromSymbol(&change, largest_change, sizeof change));
    std::swap(grids[0], grids[1]);

    const std::vector<float> old = expected;
    float expected_change = 0;
    for (int i = kWidth; i < kWidth * (kHeight - 1); ++i) {
      if (i % kWidth == 0 || i % kWidth == kWidth - 1) continue;
      expected[i] = host_weights[0] * (old[i - 1] + old[i + 1]) + host_weights[1] * (old[i - kWidth] + old[i + kWidth]);
      expected_change = std::max(expected_change, std::abs(expected[i] - old[i]));
    }
    CHECK(std::abs(change - expected_change) < 1e-5f);
  }
  OK(cudaMemcpy2D(found.data(), row, grids[0].start, grids[0].pitch, row, kHeight, cudaMemcpyDeviceToHost));
  CHECK(std::equal(found.begin(), found.end(), expected.begin(),
                   [](float a, float b) { return std::abs(a - b) < 1e-5f; }));
  std::printf("%d launches\n", 2 * steps);
  return failures;
}
