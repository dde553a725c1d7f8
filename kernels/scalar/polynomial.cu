// Each thread evaluates a polynomial. All lanes need the same coefficient at the same time.
__constant__ float coefficients[256];

__device__ void evaluate(const float* terms, int count, const float* x, float* y) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const float at = x[thread];
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < count; ++i) sum = sum * at + terms[i];
  y[thread] = sum;
}

extern "C" __global__ void from_constant(int count, const float* x, float* y) { evaluate(coefficients, count, x, y); }

extern "C" __global__ void from_global(const float* __restrict__ terms, int count, const float* x, float* y) {
  evaluate(terms, count, x, y);
}

// All the coefficients are 1, and the loop is unrolled: a few KiB of code, with nothing but multiply-adds.
extern "C" __global__ void unrolled(int rounds, const float* x, float* y) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const float at = x[thread];
  float sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 256; ++i) sum = sum * at + 1;
  }
  y[thread] = sum;
}
