extern "C" __global__ void scale(float* x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = 0.5F * x[i] + 1;
}
