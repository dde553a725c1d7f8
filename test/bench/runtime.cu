#include <cstdlib>
#include <vector>

#include "scale.cu"

int main(int, char** words) {
  const int count = std::atoi(words[1]), launches = std::atoi(words[2]), copies = std::atoi(words[3]);
  std::vector<float> host(count);
  float* x = nullptr;
  cudaMalloc(&x, count * sizeof(float));
  for (int i = 0; i < copies; ++i) {
    cudaMemcpy(x, host.data(), count * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(host.data(), x, count * sizeof(float), cudaMemcpyDeviceToHost);
  }
  for (int i = 0; i < launches; ++i) scale<<<count / 256, 256>>>(x);
  return cudaDeviceSynchronize();
}
