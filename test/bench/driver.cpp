#include <dlfcn.h>

#include <cstdlib>
#include <vector>

template <class... Arguments>
int call(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

int main(int, char** words) {
  const int count = std::atoi(words[1]), launches = std::atoi(words[2]), copies = std::atoi(words[3]);
  std::vector<float> host(count);
  void *context = nullptr, *module = nullptr, *kernel = nullptr, *x = nullptr, *argument = &x;
  int error = call("cuInit", 0);
  error |= call("cuCtxCreate_v2", &context, 0, 0);
  error |= call("cuModuleLoad", &module, words[4]);
  error |= call("cuModuleGetFunction", &kernel, module, "scale");
  error |= call("cuMemAlloc_v2", &x, count * sizeof(float));
  for (int i = 0; i < copies; ++i) {
    error |= call("cuMemcpyHtoD_v2", x, host.data(), count * sizeof(float));
    error |= call("cuMemcpyDtoH_v2", host.data(), x, count * sizeof(float));
  }
  for (int i = 0; i < launches; ++i)
    error |= call("cuLaunchKernel", kernel, count / 256, 1, 1, 256, 1, 1, 0, nullptr, &argument, nullptr);
  return error || call("cuCtxSynchronize");
}
