// Choosing, configuring and resetting the one device.
#include <dlfcn.h>

#include "sim/cuda/runtime/modules.h"

using namespace warpline::cuda;

// It makes no context: programs ask this before they fork.
cudaError_t cudaGetDeviceCount(int* count) {
  if (!count) return remember(cudaErrorInvalidValue);
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  if (!device) return remember(cudaErrorInvalidValue);
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) { return cudaGetDevice(device); }

cudaError_t cudaSetDevice(int device) {
  const CallLock lock;
  enter_runtime();
  return device == 0 ? cudaSuccess : remember(cudaErrorInvalidDevice);
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned /*flags*/) {
  return device == 0 ? cudaSetDeviceFlags(device_flags) : remember(cudaErrorInvalidDevice);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api_call([&] { context().device_flags = flags; });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api_call([&] { given(flags) = context().device_flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return api_call([&] {
    check_device(device);
    given(value) = device_attribute(attribute);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int bytes, int device) {
  return api_call([&] {
    check_device(device);
    give_text(kBusId, text, bytes);
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api_call([&] { set_limit(limit, value); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api_call([&] { given(value) = get_limit(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return api_call([&] {
    carveout_percent_for(preference);
    context().cache_preference = preference;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api_call([&] { given(preference) = static_cast<cudaFuncCache>(context().cache_preference); });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig bank_size) {
  return api_call([&] { set_bank_size(bank_size); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* bank_size) {
  return api_call([&] { given(bank_size) = static_cast<cudaSharedMemConfig>(get_bank_size()); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return api_call([&] {
    check_device(device | peer);
    given(can) = 0;
  });
}

// No line persists.
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }

cudaError_t cudaDeviceSynchronize() { return api_call(await_all); }

cudaError_t cudaDeviceReset() {
  const CallLock lock;
  reset_device();
  remember(cudaSuccess);
  return api_call(load_managed_variables);
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
WARPLINE_ALIAS(cudaDeviceSetCacheConfig, cudaThreadSetCacheConfig)
WARPLINE_ALIAS(cudaDeviceGetCacheConfig, cudaThreadGetCacheConfig)
WARPLINE_ALIAS(cudaDeviceSetLimit, cudaThreadSetLimit)
WARPLINE_ALIAS(cudaDeviceGetLimit, cudaThreadGetLimit)

cudaError_t cudaProfilerStart() {
  return api_call([] { ask(request::Mark{true}); });
}

cudaError_t cudaProfilerStop() {
  return api_call([] { ask(request::Mark{false}); });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return api_call([&] { given(version) = kDriverVersion; });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags, int* status) {
  using GetProcAddress = int(const char*, void**, unsigned, unsigned long long, int*);
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto* look_up = reinterpret_cast<GetProcAddress*>(driver ? dlsym(driver, "cuGetProcAddress_v2") : nullptr);
  const int error = look_up ? look_up(name, function, version, flags, status) : cudaErrorInsufficientDriver;
  return error ? remember(static_cast<cudaError_t>(error)) : cudaSuccess;
}
WARPLINE_ALIAS(cudaGetDriverEntryPointByVersion, cudaGetDriverEntryPointByVersion_ptsz)
