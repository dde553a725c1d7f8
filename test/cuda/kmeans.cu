// k-means in managed memory, reading its points through a texture, until no point changes cluster. Whole coordinates
// make the sums exact in any order.
#include <vector>

#include "check.h"

constexpr int kPoints = 2048, kClusters = 5, kThreads = 256;

struct State {
  int2 centres[kClusters];
  int3 sums[kClusters];  // of x, of y, and the count
  int cluster[kPoints];
  int moved;
};

__host__ __device__ int nearest(int2 point, const int2* centres) {
  int best = 0, least = 1 << 30;
  for (int k = 0; k < kClusters; ++k) {
    const int x = point.x - centres[k].x, y = point.y - centres[k].y;
    if (x * x + y * y < least) least = x * x + y * y, best = k;
  }
  return best;
}

__global__ void assign(cudaTextureObject_t points, State* state) {
  extern __shared__ int2 centres[];
  if (threadIdx.x < kClusters) centres[threadIdx.x] = state->centres[threadIdx.x];
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int2 point = tex1Dfetch<int2>(points, i);
  const int k = nearest(point, centres);
  if (k != state->cluster[i]) atomicAdd(&state->moved, 1);
  state->cluster[i] = k;
  atomicAdd(&state->sums[k].x, point.x);
  atomicAdd(&state->sums[k].y, point.y);
  atomicAdd(&state->sums[k].z, 1);
}

__global__ void recentre(State* state) {
  int3& sum = state->sums[threadIdx.x];
  if (sum.z) state->centres[threadIdx.x] = make_int2(sum.x / sum.z, sum.y / sum.z);
  sum = make_int3(0, 0, 0);
}

int main() {
  State* state;
  int2 *points, *device_points;
  OK(cudaMallocManaged(&state, sizeof(State)));
  OK(cudaMallocHost(&points, kPoints * sizeof(int2)));
  OK(cudaMalloc(&device_points, kPoints * sizeof(int2)));
  for (int i = 0; i < kPoints; ++i) {
    points[i].x = i % kClusters * 200 + next_random() % 150;
    points[i].y = next_random() % 150;
  }
  *state = {};
  for (int k = 0; k < kClusters; ++k) state->centres[k] = make_int2(190 * k, 0);

  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  OK(cudaMemcpyAsync(device_points, points, kPoints * sizeof(int2), cudaMemcpyHostToDevice, stream));
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {device_points, cudaCreateChannelDesc<int2>(), kPoints * sizeof(int2)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

  int rounds = 0;
  do {
    state->moved = 0;
    const std::vector<int2> centres(state->centres, state->centres + kClusters);
    assign<<<kPoints / kThreads, kThreads, sizeof state->centres, stream>>>(texture, state);
    recentre<<<1, kClusters, 0, stream>>>(state);
    OK(cudaStreamSynchronize(stream));
    for (int i = 0; i < kPoints && !failures; ++i) CHECK(state->cluster[i] == nearest(points[i], centres.data()));
  } while (++rounds < 30 && state->moved);

  for (int i = 0; i < kPoints && !failures; ++i) CHECK(state->cluster[i] == i % kClusters);
  std::printf("%d launches\n", 2 * rounds);
  return failures;
}
