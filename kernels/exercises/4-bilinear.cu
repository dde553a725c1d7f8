// Each pixel becomes the sum of the 8 by 8 texels that begin at it. A texel's centre lies at x + 0.5, y + 0.5.
extern "C" __global__ void blur(cudaTextureObject_t image, float* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 8; ++j) sum += tex2D<float>(image, x + j + 0.5f, y + i + 0.5f);
  }
  out[y * 128 + x] = sum;
}
