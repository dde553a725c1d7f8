// Each thread sums the elements of a table that a list of indices names.
extern "C" __global__ void scattered(const float* table, const int* indices, int count, float* sums) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
#pragma unroll 4
  for (int i = thread; i < count; i += gridDim.x * blockDim.x) sum += table[indices[i]];
  sums[thread] = sum;
}
