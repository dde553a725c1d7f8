// The driver API as a client without NVIDIA's headers uses it: every call is found by its name.
#include <dlfcn.h>

#include <cstring>
#include <string>

#include "check.h"

using Address = unsigned long long;

constexpr char kKernel[] = R"(.version 8.0
.target sm_90
.address_size 64
.const .u32 factor = 2;
.extern .func (.param .b32 sum) add_one(.param .b32 x);
.entry scale(.param .u64 words, .param .u32 offset) {
  .reg .b32 %i, %x, %y; .reg .b64 %at; .param .b32 in; .param .b32 out;
  ld.param.u64 %at, [words]; mov.u32 %i, %tid.x; mad.wide.u32 %at, %i, 4, %at;
  ld.global.u32 %x, [%at]; ld.const.u32 %y, [factor]; ld.param.u32 %i, [offset]; mad.lo.u32 %x, %x, %y, %i;
  st.param.b32 [in], %x; call (out), add_one, (in); ld.param.b32 %x, [out];
  st.global.u32 [%at], %x;
})";
constexpr char kLibrary[] = R"(.version 8.0
.target sm_90
.address_size 64
.visible .func (.param .b32 sum) add_one(.param .b32 x) {
  .reg .b32 %x;
  ld.param.b32 %x, [x]; add.u32 %x, %x, 1; st.param.b32 [sum], %x;
  ret;
})";

template <class... Arguments>
int call(const char* name, Arguments... arguments) {
  static void* const find = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
  int (*function)(Arguments...) = nullptr;
  reinterpret_cast<int (*)(const char*, void*, int, Address, void*)>(find)(name, &function, 12000, 0, nullptr);
  return function ? function(arguments...) : -1;
}

int main() {
  void *context, *link, *image, *module, *kernel, *stream;
  int device;
  const char* name;
  CHECK(call("cuInit", 0) == 0 && call("cuNoSuchCall") == -1);
  CHECK(call("cuCtxGetDevice", &device) == 201);
  OK(call("cuGetErrorName", 201, &name));
  CHECK(!std::strcmp(name, "CUDA_ERROR_INVALID_CONTEXT"));
  OK(call("cuCtxCreate", &context, 0, 0, 0, 0));
  CHECK(call("cuModuleLoadData", &module, "no PTX") == cudaErrorInvalidPtx);

  int option = 14;  // the cache mode
  Address bypass = 1;
  OK(call("cuLinkCreate", 1, &option, &bypass, &link));
  OK(call("cuLinkAddData", link, 1, kKernel, sizeof kKernel));
  OK(call("cuLinkAddData", link, 1, kLibrary, sizeof kLibrary));
  OK(call("cuLinkComplete", link, &image, nullptr));
  OK(call("cuModuleLoadData", &module, image));
  OK(call("cuLinkDestroy", link));
  CHECK(call("cuModuleGetFunction", &kernel, module, "absent") == cudaErrorSymbolNotFound);
  OK(call("cuModuleGetFunction", &kernel, module, "scale"));

  struct {
    Address words;
    unsigned offset = 100;
  } parameters;
  Address factor, start;
  size_t bytes = 12;
  OK(call("cuModuleGetGlobal", &factor, nullptr, module, "factor"));
  OK(call("cuMemsetD32", factor, 3, size_t{1}));
  OK(call("cuMemAlloc", &parameters.words, size_t{16}));
  OK(call("cuMemsetD32", parameters.words, 5, size_t{4}));
  OK(call("cuPointerGetAttribute", &start, 11, parameters.words + 8));
  CHECK(start == parameters.words);
  OK(call("cuStreamCreate", &stream, 0));
  void* arguments[]{&parameters.words, &parameters.offset};
  void* packed[]{reinterpret_cast<void*>(1), &parameters, reinterpret_cast<void*>(2), &bytes, nullptr};
  OK(call("cuLaunchKernel", kernel, 1, 1, 1, 3, 1, 1, 0, stream, +arguments, nullptr));
  OK(call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, +packed));
  CHECK(call("cuLaunchKernel", kernel, 1, 1, 1, 2000, 1, 1, 0, stream, +arguments, nullptr) == cudaErrorInvalidValue);

  // The runtime reaches the driver's memory.
  unsigned words[4];
  OK(cudaMemcpy(words, reinterpret_cast<void*>(parameters.words), sizeof words, cudaMemcpyDeviceToHost));
  CHECK(words[0] == 449 && words[2] == 116 && words[3] == 5);

  alignas(64) char map[128];
  const Address dims[]{4};
  const unsigned box[]{4}, odd_box[]{3}, steps[]{1};
  OK(call("cuTensorMapEncodeTiled", +map, 2, 1, parameters.words, +dims, nullptr, +box, +steps, 0, 0, 0, 0));
  CHECK(call("cuTensorMapEncodeTiled", +map, 2, 1, parameters.words, +dims, nullptr, +odd_box, +steps, 0, 0, 0, 0) ==
        1);
  // The first stride is that of the second dimension.
  const Address plane[]{4, 1}, pitch[]{16}, odd_pitch[]{20};
  const unsigned tile[]{4, 1}, ones[]{1, 1};
  OK(call("cuTensorMapEncodeTiled", +map, 2, 2, parameters.words, +plane, +pitch, +tile, +ones, 0, 0, 0, 0));
  CHECK(call("cuTensorMapEncodeTiled", +map, 2, 2, parameters.words, +plane, +odd_pitch, +tile, +ones, 0, 0, 0, 0) ==
        1);
  OK(call("cuModuleUnload", module));
  OK(call("cuCtxDestroy", context));
  return failures;
}
