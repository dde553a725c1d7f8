// The device and its contexts.
#include "sim/cuda/driver/call.h"
#include "sim/cuda/include/cuda_runtime_device.h"

using namespace warpline::cuda;

namespace {

Handles<CUctx_st>& created_contexts() {
  static auto* const all = new Handles<CUctx_st>;
  return *all;
}

int created_count = 0;

CUctx_st* checked_context(CUcontext handle) {
  require(handle == &primary_context() || created_contexts().contains(handle), cudaErrorDeviceUninitialized);
  return handle;
}

CUctx_st* current_context() { return checked_context(context_stack().empty() ? nullptr : context_stack().back()); }

// Contexts share their memory and modules, which go with the last of them. This works after a fault too.
template <class Body>
CUresult end_context(Body body) {
  const CallLock lock;
  try {
    body();
    if (created_count == 0 && primary_context_users() == 0 && is_connected()) reset_device();
    return cudaSuccess;
  } catch (const Failure& failure) {
    return failure.error;
  }
}

template <class Place, class Value>
CUresult give_for(CUdevice device, Place* place, Value value) {
  return device ? cudaErrorInvalidDevice : give(place, value);
}

CUresult give_text_for(CUdevice device, std::string_view text, char* buffer, int bytes) {
  return device ? cudaErrorInvalidDevice : driver_call([&] { give_text(text, buffer, bytes); });
}

}  // namespace

WARPLINE_DRIVER cuDeviceGetCount(int* count) {
  return give(count, [] { return 1; });
}
WARPLINE_DRIVER cuDeviceGet(CUdevice* device, int ordinal) {
  return give_for(ordinal, device, [] { return 0; });
}
WARPLINE_DRIVER cuDeviceGetAttribute(int* value, int attribute, CUdevice device) {
  return give_for(device, value, [&] { return device_attribute(attribute); });
}
WARPLINE_DRIVER cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return give_for(device, bytes, [] { return device_facts().memory_bytes; });
}
WARPLINE_DRIVER cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  const CUresult error = cuDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device);
  return error ? error : cuDeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, device);
}
WARPLINE_DRIVER cuDeviceGetName(char* name, int bytes, CUdevice device) {
  return give_text_for(device, device_facts().name.data(), name, bytes);
}
WARPLINE_DRIVER cuDeviceGetPCIBusId(char* text, int bytes, CUdevice device) {
  return give_text_for(device, kBusId, text, bytes);
}
WARPLINE_DRIVER cuDeviceGetUuid(std::array<char, 16>* uuid, CUdevice device) {
  return give_for(device, uuid, [] { return value_in<std::array<char, 16>>(kDeviceUuid); });
}
WARPLINE_ALIAS(cuDeviceGetUuid, cuDeviceGetUuid_v2)
WARPLINE_DRIVER cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return give_for(device | peer, can, [] { return 0; });
}

WARPLINE_DRIVER cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return give_for(device, handle, [] {
    ++primary_context_users();
    return &primary_context();
  });
}
WARPLINE_DRIVER cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return end_context([&] {
    check_device(device);
    require(primary_context_users() > 0, cudaErrorDeviceUninitialized);
    --primary_context_users();
  });
}
WARPLINE_ALIAS(cuDevicePrimaryCtxRelease_v2, cuDevicePrimaryCtxRelease)
WARPLINE_DRIVER cuDevicePrimaryCtxReset_v2(CUdevice device) {
  return end_context([&] {
    check_device(device);
    if (created_count == 0) reset_device();
  });
}
WARPLINE_ALIAS(cuDevicePrimaryCtxReset_v2, cuDevicePrimaryCtxReset)
WARPLINE_DRIVER cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  return give_for(device, &primary_context().flags, [&] { return flags; });
}
WARPLINE_DRIVER cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* is_active) {
  set_if_wanted(flags, primary_context().flags);
  return give_for(device, is_active, [] { return primary_context_users() > 0; });
}

WARPLINE_DRIVER cuCtxCreate_v2(CUcontext* handle, unsigned flags, CUdevice device) {
  return give_for(device, handle, [&] {
    ++created_count;
    return context_stack().emplace_back(created_contexts().add({flags}));
  });
}
WARPLINE_DRIVER cuCtxCreate_v3(CUcontext* handle, void* /*affinities*/, int count, unsigned flags, CUdevice device) {
  return count ? cudaErrorNotSupported : cuCtxCreate_v2(handle, flags, device);
}
WARPLINE_DRIVER cuCtxCreate_v4(CUcontext* handle, void* const* affinities, unsigned flags, CUdevice device) {
  return affinities && *affinities ? cudaErrorNotSupported : cuCtxCreate_v2(handle, flags, device);
}
WARPLINE_DRIVER cuCtxDestroy_v2(CUcontext handle) {
  return end_context([&] {
    created_contexts().remove(handle);
    --created_count;
    std::erase(context_stack(), handle);
  });
}
WARPLINE_ALIAS(cuCtxDestroy_v2, cuCtxDetach)

WARPLINE_DRIVER cuCtxGetCurrent(CUcontext* handle) {
  if (!handle) return cudaErrorInvalidValue;
  *handle = context_stack().empty() ? nullptr : context_stack().back();
  return cudaSuccess;
}
WARPLINE_DRIVER cuCtxPushCurrent_v2(CUcontext handle) {
  const CallLock lock;
  if (handle != &primary_context() && !created_contexts().contains(handle)) return cudaErrorDeviceUninitialized;
  context_stack().push_back(handle);
  return cudaSuccess;
}
WARPLINE_DRIVER cuCtxPopCurrent_v2(CUcontext* handle) {
  if (context_stack().empty()) return cudaErrorDeviceUninitialized;
  set_if_wanted(handle, context_stack().back());
  context_stack().pop_back();
  return cudaSuccess;
}
WARPLINE_DRIVER cuCtxSetCurrent(CUcontext handle) {
  cuCtxPopCurrent_v2(nullptr);
  return handle ? cuCtxPushCurrent_v2(handle) : cudaSuccess;
}
// Numba takes this for the earlier form, and passes no context.
WARPLINE_DRIVER cuCtxGetDevice_v2(CUdevice* device, CUcontext handle) {
  return give(device, [&] {
    if (handle != &primary_context() && !created_contexts().contains(handle)) current_context();
    return 0;
  });
}
WARPLINE_DRIVER cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }
WARPLINE_DRIVER cuCtxGetFlags(unsigned* flags) {
  return give(flags, [] { return current_context()->flags; });
}
WARPLINE_DRIVER cuCtxGetApiVersion(CUcontext /*handle*/, unsigned* version) {
  return give(version, [] { return 3020; });
}
WARPLINE_DRIVER cuCtxSynchronize() { return driver_call(await_all); }
WARPLINE_ALIAS(cuCtxSynchronize, cuCtxSynchronize_v2)

WARPLINE_DRIVER cuCtxSetLimit(int limit, size_t value) {
  return driver_call([&] { set_limit(limit, value); });
}
WARPLINE_DRIVER cuCtxGetLimit(size_t* value, int limit) {
  return give(value, [&] { return get_limit(limit); });
}
WARPLINE_DRIVER cuCtxSetCacheConfig(int preference) {
  return driver_call([&] {
    carveout_percent_for(preference);
    context().cache_preference = preference;
  });
}
WARPLINE_DRIVER cuCtxGetCacheConfig(int* preference) {
  return give(preference, [] { return context().cache_preference; });
}
WARPLINE_DRIVER cuCtxSetSharedMemConfig(int bank_size) {
  return driver_call([&] { set_bank_size(bank_size); });
}
WARPLINE_DRIVER cuCtxGetSharedMemConfig(int* bank_size) { return give(bank_size, get_bank_size); }
WARPLINE_DRIVER cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  set_if_wanted(least, kLeastPriority);
  set_if_wanted(greatest, kGreatestPriority);
  return cudaSuccess;
}
