// Allocation, and what a pointer points to.
#include "sim/cuda/client/memory.h"
#include "sim/cuda/client/registered_memory.h"
#include "sim/cuda/driver/call.h"

using namespace warpline;
using namespace warpline::cuda;

namespace {

using Kind = Region::Kind;

u64 allocate_some(Kind kind, size_t bytes, const char* call, unsigned flags = 0) {
  require(bytes > 0);
  return allocate(kind, bytes, call, flags);
}

// As CUpointer_attribute numbers them.
void write_pointer_attribute(void* place, int attribute, u64 address) {
  enum : u8 {
    kContext = 1,
    kType,
    kOnDevice,
    kOnHost,
    kSyncs = 6,
    kId,
    kIsManaged,
    kOrdinal,
    kStart = 11,
    kBytes,
    kIsMapped
  };
  constexpr u32 kHostType = 1, kDeviceType = 2;
  const Region* found = find_region(address);
  const Region region = found ? *found : Region{};
  const bool is_on_host = region.kind == Kind::Pinned || region.kind == Kind::Registered;
  const auto write = [&](auto value) { std::memcpy(&given(static_cast<char*>(place)), &value, sizeof value); };
  switch (attribute) {
    case kContext: return write(address_of(found ? &primary_context() : nullptr));
    case kType: return write(!found ? 0 : is_on_host ? kHostType : kDeviceType);
    case kOnDevice: return write(found ? device_address(address, 1).value_or(0) : 0);
    case kOnHost: return write(found && region.kind == Kind::Device ? 0 : address);
    case kId: return write(region.number);
    case kIsManaged: return write(u32{region.kind == Kind::Managed});
    case kOrdinal: return write(found ? 0 : -2);
    case kStart: return write(region.start);
    case kBytes: return write(region.bytes);
    case kSyncs:
    case kIsMapped: return write(found != nullptr);
    default: throw Failure{cudaErrorNotSupported};
  }
}

}  // namespace

WARPLINE_DRIVER cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  return give(address, [&] { return allocate_some(Kind::Device, bytes, "cuMemAlloc"); });
}
WARPLINE_DRIVER cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream /*stream*/) {
  return give(address, [&] { return allocate(Kind::Device, bytes, "cuMemAllocAsync"); });
}
WARPLINE_DRIVER cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned /*flags*/) {
  return give(address, [&] { return allocate_some(Kind::Managed, bytes, "cuMemAllocManaged"); });
}
WARPLINE_DRIVER cuMemAllocPitch_v2(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                                   unsigned /*element*/) {
  return driver_call([&] {
    require(address && pitch);
    std::tie(*address, *pitch) = allocate_pitched(width, height, "cuMemAllocPitch");
  });
}
WARPLINE_DRIVER cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return give(pointer, [&] { return pointer_to(allocate(Kind::Pinned, bytes, "cuMemHostAlloc", flags)); });
}
WARPLINE_DRIVER cuMemAllocHost_v2(void** pointer, size_t bytes) { return cuMemHostAlloc(pointer, bytes, 0); }

WARPLINE_DRIVER cuMemFree_v2(CUdeviceptr address) {
  return driver_call([&] { release(address, false); });
}
WARPLINE_DRIVER cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return driver_call([&] { release_in_stream(address, stream_of(stream)); });
}
WARPLINE_DRIVER cuMemFreeHost(void* pointer) {
  return driver_call([&] { release(address_of(pointer), true); });
}
WARPLINE_PER_THREAD(cuMemAllocAsync, _ptsz)
WARPLINE_PER_THREAD(cuMemFreeAsync, _ptsz)

WARPLINE_DRIVER cuMemHostRegister_v2(void* pointer, size_t bytes, unsigned flags) {
  return driver_call([&] { register_memory(address_of(pointer), bytes, flags); });
}
WARPLINE_DRIVER cuMemHostUnregister(void* pointer) {
  return driver_call([&] { unregister_memory(address_of(pointer)); });
}
WARPLINE_DRIVER cuMemHostGetDevicePointer_v2(CUdeviceptr* address, void* pointer, unsigned /*flags*/) {
  return give(address, [&] { return mapped_address(address_of(pointer)); });
}
WARPLINE_DRIVER cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return give(flags, [&] { return given(find_region(address_of(pointer))).flags; });
}

WARPLINE_DRIVER cuMemGetInfo_v2(size_t* free, size_t* total) {
  return driver_call([&] {
    set_if_wanted(free, free_bytes());
    set_if_wanted(total, device_facts().memory_bytes);
  });
}
WARPLINE_DRIVER cuMemGetAddressRange_v2(CUdeviceptr* start, size_t* bytes, CUdeviceptr address) {
  return driver_call([&] {
    const Region* region = find_region(address);
    require(region != nullptr, cudaErrorSymbolNotFound);
    set_if_wanted(start, region->start);
    set_if_wanted(bytes, region->bytes);
  });
}
WARPLINE_DRIVER cuPointerGetAttribute(void* value, int attribute, CUdeviceptr address) {
  return driver_call([&] {
    require(find_region(address) != nullptr);
    write_pointer_attribute(value, attribute, address);
  });
}
WARPLINE_DRIVER cuPointerGetAttributes(unsigned count, const int* attributes, void** values, CUdeviceptr address) {
  return driver_call([&] {
    require(attributes && values);
    for (unsigned i = 0; i < count; ++i) write_pointer_attribute(values[i], attributes[i], address);
  });
}

// The later forms differ only in what follows these.
WARPLINE_DRIVER cuMemAdvise(CUdeviceptr address, size_t bytes) {
  return driver_call([&] { take_memory_hint(address, bytes); });
}
WARPLINE_ALIAS(cuMemAdvise, cuMemAdvise_v2)
WARPLINE_ALIAS(cuMemAdvise, cuMemPrefetchAsync)
WARPLINE_ALIAS(cuMemAdvise, cuMemPrefetchAsync_v2)
WARPLINE_DRIVER cuStreamAttachMemAsync(CUstream /*stream*/, CUdeviceptr address) {
  return driver_call([&] { mapped_address(address); });
}
