// One sample for each pixel of a square image, a quarter of a texel off its centre.
extern "C" __global__ void sample(cudaTextureObject_t image, int side, float* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * side + x] = tex2D<float>(image, x + 0.75f, y + 0.75f);
}

// The lanes of a warp read down a column: of an image, and of the same texels laid out row after row.
extern "C" __global__ void column_of_image(cudaTextureObject_t image, float* out) {
  out[threadIdx.x] = tex2D<float>(image, 0.5f, threadIdx.x + 0.5f);
}

extern "C" __global__ void column_of_rows(cudaTextureObject_t rows, int side, float* out) {
  out[threadIdx.x] = tex1Dfetch<float>(rows, threadIdx.x * side);
}
