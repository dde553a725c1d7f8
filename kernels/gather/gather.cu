// Each thread sums random elements of its block's table, which it reaches in one of three ways. A table's size is a
// power of two, and the blocks' tables lie `apart` elements from each other.
template <class Read>
__device__ void gather(Read read, unsigned size, int reads, float* sums) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  // A start and a step of its own for each thread scatter the lanes, and cost little beside the read.
  const unsigned hash = (thread * 2654435761u ^ thread >> 3) * 2246822519u, step = hash >> 18 | 1;
  unsigned at = hash >> 7;
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < reads; ++i, at += step) sum += read(at & (size - 1));
  sums[thread] = sum;
}

extern "C" __global__ void from_global(const float* tables, unsigned size, unsigned apart, int reads, float* sums) {
  const float* table = tables + blockIdx.x * apart;
  gather([=](unsigned i) { return table[i]; }, size, reads, sums);
}

extern "C" __global__ void from_texture(cudaTextureObject_t tables, unsigned size, unsigned apart, int reads,
                                        float* sums) {
  gather([=](unsigned i) { return tex1Dfetch<float>(tables, blockIdx.x * apart + i); }, size, reads, sums);
}

extern "C" __global__ void from_shared(const float* tables, unsigned size, unsigned apart, int reads, float* sums) {
  extern __shared__ float staged[];
#pragma unroll 4
  for (unsigned i = threadIdx.x; i < size; i += blockDim.x) staged[i] = tables[blockIdx.x * apart + i];
  __syncthreads();
  gather([=](unsigned i) { return staged[i]; }, size, reads, sums);
}
