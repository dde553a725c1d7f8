// Allocation.
#include "sim/cuda/client/memory.h"

#include "sim/cuda/client/registered_memory.h"
#include "sim/cuda/runtime/call.h"

using namespace warpline;
using namespace warpline::cuda;

// The device has one pool, which keeps nothing that has been freed.
struct CUmemPoolHandle_st {
  std::map<int, u64> attributes;
};

namespace {

cudaError_t allocate_to(void** pointer, Region::Kind kind, size_t bytes, const char* call, unsigned flags = 0) {
  return api_call([&] {
    require(pointer != nullptr);
    *pointer = pointer_to(allocate(kind, bytes, call, flags));
  });
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate_to(pointer, Region::Kind::Device, bytes, "cudaMalloc");
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api_call([&] {
    require(pointer && pitch);
    const auto [address, row_bytes] = allocate_pitched(width, height, "cudaMallocPitch");
    *pointer = pointer_to(address);
    *pitch = row_bytes;
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return api_call([&] {
    given(pointer) = {.xsize = extent.width, .ysize = extent.height};
    succeed(
        cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, checked_product(extent.height, extent.depth)));
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) return remember(cudaErrorInvalidValue);
  return allocate_to(pointer, Region::Kind::Managed, bytes, "cudaMallocManaged");
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return allocate_to(pointer, Region::Kind::Pinned, bytes, "cudaHostAlloc", flags);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) { return cudaHostAlloc(pointer, bytes, 0); }

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return api_call([&] { given(flags) = given(find_region(address_of(pointer))).flags | cudaHostAllocMapped; });
}

cudaError_t cudaFree(void* pointer) {
  return api_call([&] { release(address_of(pointer), false); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return api_call([&] { release(address_of(pointer), true); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return api_call([&] {
    stream_of(stream);
    succeed(allocate_to(pointer, Region::Kind::Device, bytes, "cudaMallocAsync"));
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return api_call([&] { release_in_stream(address_of(pointer), stream_of(stream)); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  static auto* const only = new CUmemPoolHandle_st;
  return api_call([&] {
    check_device(device);
    given(pool) = only;
  });
}
WARPLINE_ALIAS(cudaDeviceGetDefaultMemPool, cudaDeviceGetMemPool)

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return pool ? cudaMallocAsync(pointer, bytes, stream) : remember(cudaErrorInvalidValue);
}

// The attributes before the threshold are ints.
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api_call([&] {
    given(pool).attributes[attribute] =
        attribute < cudaMemPoolAttrReleaseThreshold ? given(static_cast<int*>(value)) : given(static_cast<u64*>(value));
    warn("a memory pool's attributes are not modelled: allocation takes no time");
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api_call([&] {
    require(value && attribute <= cudaMemPoolAttrReleaseThreshold, cudaErrorNotSupported);
    std::memcpy(value, &given(pool).attributes[attribute], attribute < cudaMemPoolAttrReleaseThreshold ? 4 : 8);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes*/) {
  return pool ? cudaSuccess : remember(cudaErrorInvalidValue);
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return api_call([&] { register_memory(address_of(pointer), bytes, flags); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api_call([&] { unregister_memory(address_of(pointer)); });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return api_call([&] {
    require(on_device && flags == 0);
    *on_device = pointer_to(mapped_address(address_of(on_host)));
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api_call([&] {
    constexpr std::array kTypes{cudaMemoryTypeDevice, cudaMemoryTypeManaged, cudaMemoryTypeHost, cudaMemoryTypeHost};
    constexpr int kNoDevice = -2;
    given(attributes) = {cudaMemoryTypeUnregistered, kNoDevice, nullptr, const_cast<void*>(pointer)};
    const Region* region = find_region(address_of(pointer));
    if (!region) return;
    *attributes = {kTypes[static_cast<size_t>(region->kind)], 0,
                   pointer_to(device_address(address_of(pointer), 1).value_or(0)),
                   region->kind == Region::Kind::Device ? nullptr : attributes->hostPointer};
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api_call([&] {
    set_if_wanted(free, free_bytes());
    set_if_wanted(total, device_facts().memory_bytes);
  });
}

// CUDA 13 changed the arguments after the first two.
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/, int /*device*/) {
  return api_call([&] { take_memory_hint(address_of(pointer), bytes); });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device, cudaStream_t /*stream*/) {
  return cudaMemAdvise(pointer, bytes, cudaMemAdviseSetPreferredLocation, device);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t /*bytes*/, unsigned /*flags*/) {
  return api_call([&] {
    stream_of(stream);
    mapped_address(address_of(pointer));
  });
}

WARPLINE_ALIAS(cudaMemAdvise, cudaMemAdvise_v2)
WARPLINE_ALIAS(cudaMemPrefetchAsync, cudaMemPrefetchAsync_v2)
WARPLINE_ALIAS(cudaMemPrefetchAsync, cudaMemPrefetchAsync_v2_ptsz)
WARPLINE_ALIAS(cudaMemPrefetchAsync, cudaMemPrefetchAsync_ptsz)
WARPLINE_PER_THREAD(cudaStreamAttachMemAsync, _ptsz)
WARPLINE_PER_THREAD(cudaMallocAsync, _ptsz)
WARPLINE_PER_THREAD(cudaMallocFromPoolAsync, _ptsz)
WARPLINE_PER_THREAD(cudaFreeAsync, _ptsz)
