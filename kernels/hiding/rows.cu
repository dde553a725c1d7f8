// One block sums the columns of a table whose rows have 32 words. A warp reads a row at a time.
constexpr int kRows = 128;

template <int kAtOnce>
__device__ void sum_rows(const unsigned* table, unsigned* sums) {
  unsigned sum = 0;
#pragma unroll 1
  for (int row = threadIdx.y * kAtOnce; row < kRows; row += blockDim.y * kAtOnce) {
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) sum += table[(row + i) * 32 + threadIdx.x];
  }
  atomicAdd(sums + threadIdx.x, sum);
}

extern "C" __global__ void one_load(const unsigned* table, unsigned* sums) { sum_rows<1>(table, sums); }
extern "C" __global__ void eight_loads(const unsigned* table, unsigned* sums) { sum_rows<8>(table, sums); }
