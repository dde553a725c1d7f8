// Starting the driver, finding its calls, and its errors.
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "sim/cuda/driver/call.h"
#include "sim/cuda/driver/unsupported_calls.h"

using namespace warpline::cuda;

namespace {

// The CUDA version from which a call's plain name means one of its later forms. Others always mean their last.
constexpr std::pair<std::string_view, int> kLaterForms[]{
    {"cuCtxCreate_v3", 11040},           {"cuCtxCreate_v4", 12050},      {"cuCtxGetDevice_v2", 13000},
    {"cuCtxSynchronize_v2", 13000},      {"cuGetProcAddress_v2", 12000}, {"cuStreamGetCtx_v2", 12050},
    {"cuStreamGetCaptureInfo_v3", 12030}};

void* find_call(const std::string& name, int version, bool is_per_thread) {
  static void* const self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  for (const char* form : {"_v4", "_v3", "_v2", ""}) {
    const std::string full = name + form;
    if (std::ranges::any_of(kLaterForms,
                            [&](const auto& later) { return later.first == full && version < later.second; }))
      continue;
    for (const char* stream : {"_ptds", "_ptsz"}) {
      if (void* call = is_per_thread ? dlsym(self, (full + stream).c_str()) : nullptr) return call;
    }
    if (void* call = dlsym(self, full.c_str())) return call;
  }
  return nullptr;
}

// cudaErrorInvalidValue gives CUDA_ERROR_INVALID_VALUE.
std::string driver_name_of(int error) {
  constexpr std::pair<int, const char*> kOtherNames[]{{cudaErrorMemoryAllocation, "cudaErrorOutOfMemory"},
                                                      {cudaErrorInitializationError, "cudaErrorNotInitialized"},
                                                      {cudaErrorDeviceUninitialized, "cudaErrorInvalidContext"},
                                                      {cudaErrorNoKernelImageForDevice, "cudaErrorNoBinaryForGpu"},
                                                      {cudaErrorInvalidResourceHandle, "cudaErrorInvalidHandle"},
                                                      {cudaErrorSymbolNotFound, "cudaErrorNotFound"},
                                                      {cudaErrorLaunchFailure, "cudaErrorLaunchFailed"}};
  const auto* other = std::ranges::find(kOtherNames, error, &std::pair<int, const char*>::first);
  std::string name;
  for (const char letter :
       std::string_view(other != std::end(kOtherNames) ? other->second : text_of_error(error).name)) {
    if (std::isupper(letter)) name += '_';
    name += static_cast<char>(std::toupper(letter));
  }
  return name;
}

}  // namespace

WARPLINE_DRIVER cuInit(unsigned flags) { return flags ? cudaErrorInvalidValue : cudaSuccess; }

WARPLINE_DRIVER cuDriverGetVersion(int* version) {
  return give(version, [] { return kDriverVersion; });
}

WARPLINE_DRIVER cuGetProcAddress_v2(const char* name, void** call, int version, warpline::u64 flags, int* status) {
  constexpr warpline::u64 kPerThreadStream = 2;
  if (!name || !call) return cudaErrorInvalidValue;
  *call = std::string_view(name).starts_with("cu") ? find_call(name, version, flags & kPerThreadStream) : nullptr;
  set_if_wanted(status, *call ? 0 : 1);
  return cudaSuccess;
}

WARPLINE_DRIVER cuGetProcAddress(const char* name, void** call, int version, warpline::u64 flags) {
  const CUresult error = cuGetProcAddress_v2(name, call, version, flags, nullptr);
  return error || *call ? error : cudaErrorSymbolNotFound;
}

// These tables are not documented. NVRTC does without; NVIDIA's own runtime cannot, and is here only if it was linked
// statically and stripped of the symbols by which we redirect it.
WARPLINE_DRIVER cuGetExportTable(const void** table, const char* id) {
  constexpr std::string_view kRuntimesTable = "\x6b\xd5\xfb\x6c";
  if (!table || !id) return cudaErrorInvalidValue;
  *table = nullptr;
  if (std::string_view(id, kRuntimesTable.size()) != kRuntimesTable) return cudaErrorInvalidValue;
  Dl_info caller{.dli_fname = "the program"};
  dladdr(__builtin_return_address(0), &caller);
  const std::string name = std::filesystem::path(caller.dli_fname).filename();
  if (name.starts_with("libcu") || name.starts_with("libnp") || name.starts_with("libnccl")) {
    stop("the program called " + name +
         ", which has only machine code and cannot be simulated: use kernels of your own");
  }
  stop(name +
       " has a static CUDA runtime whose symbols were stripped, or which is older than CUDA 12; do not strip it, "
       "or rebuild it with 'nvcc -cudart shared'");
}

WARPLINE_DRIVER cuGetErrorString(CUresult error, const char** text) {
  if (!text) return cudaErrorInvalidValue;
  *text = text_of_error(error).description;
  return *text ? cudaSuccess : cudaErrorInvalidValue;
}

WARPLINE_DRIVER cuGetErrorName(CUresult error, const char** name) {
  if (const CUresult unknown = cuGetErrorString(error, name)) return unknown;
  const CallLock lock;
  static auto* const names = new std::set<std::string>;
  *name = names->insert(driver_name_of(error)).first->c_str();
  return cudaSuccess;
}

WARPLINE_DRIVER cuProfilerStart() {
  return driver_call([] { ask(request::Mark{true}); });
}

WARPLINE_DRIVER cuProfilerStop() {
  return driver_call([] { ask(request::Mark{false}); });
}

WARPLINE_UNSUPPORTED_DRIVER_CALLS(WARPLINE_REFUSE)
