// Choosing, configuring and resetting the one device.
#include "sim/cuda/runtime/memory.h"
#include "sim/cuda/runtime/modules.h"

using namespace warpline::cuda;

cudaError_t cudaGetDeviceCount(int* count) {
  return api_call([&] { given(count) = 1; });
}

cudaError_t cudaGetDevice(int* device) {
  return api_call([&] { given(device) = 0; });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) { return cudaGetDevice(device); }

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : remember(cudaErrorInvalidDevice); }

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned /*flags*/) {
  return device == 0 ? cudaSetDeviceFlags(device_flags) : remember(cudaErrorInvalidDevice);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api_call([&] { context().device_flags = flags; });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api_call([&] { given(flags) = context().device_flags | cudaDeviceMapHost; });
}

// The simulator sizes stacks and printf's buffer as they are needed, so limits are only remembered.
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api_call([&] {
    require(static_cast<size_t>(limit) < context().limits.size(), cudaErrorUnsupportedLimit);
    context().limits[limit] = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api_call([&] {
    require(static_cast<size_t>(limit) < context().limits.size(), cudaErrorUnsupportedLimit);
    given(value) = context().limits[limit];
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return api_call([&] {
    require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual);
    context().cache_preference = preference;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return api_call([&] { given(preference) = context().cache_preference; });
}

// The width of a bank is one of the GPU's settings.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig bank_size) {
  return api_call([&] { require(static_cast<unsigned>(bank_size) <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* bank_size) {
  return api_call([&] {
    given(bank_size) = device_facts().bank_bytes == 8 ? cudaSharedMemBankSizeEightByte : cudaSharedMemBankSizeFourByte;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return api_call([&] {
    require(device == 0 && peer == 0, cudaErrorInvalidDevice);
    given(can) = 0;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return api_call([] {});
}

cudaError_t cudaDeviceReset() {
  const std::lock_guard lock(runtime_mutex());
  for (const auto& [start, region] : context().regions) unmap(region);
  context() = {};
  remember(cudaSuccess);
  return api_call([] {
    ask(request::Reset{});
    load_managed_variables();
  });
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
WARPLINE_EXPORT cudaError_t cudaThreadSetCacheConfig(cudaFuncCache choice) { return cudaDeviceSetCacheConfig(choice); }

// Statistics always cover every launch.
cudaError_t cudaProfilerStart() { return cudaDeviceSynchronize(); }
cudaError_t cudaProfilerStop() { return cudaDeviceSynchronize(); }
