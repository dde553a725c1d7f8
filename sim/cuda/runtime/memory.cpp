#include "sim/cuda/runtime/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "isa/exec/global_memory.h"

namespace warpline::cuda {
namespace {

using Kind = Region::Kind;
constexpr u64 kFirstAddress = isa::GlobalMemory::kFirstAddress, kCapacity = isa::GlobalMemory::kAddressBytes;
constexpr u64 kPitchAlignment = 512;
constexpr int kUnusable = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// So that no host pointer equals a device pointer, and the host faults on one as it would with a real GPU.
const bool has_device_addresses =
    mmap(pointer_to(kFirstAddress), kCapacity, PROT_NONE, kUnusable, -1, 0) == pointer_to(kFirstAddress);

u64 allocate(u64 bytes, const char* call) {
  return ask(request::Allocate{bytes}, call + (" #" + std::to_string(++context().allocations_made))).head.value;
}

void remove_region(void* pointer, bool is_pinned) {
  if (!pointer) return;
  const Region* region = find_region(pointer);
  require(region && region->start == address_of(pointer) && !region->is_symbol && region->kind != Kind::Registered);
  require((region->kind == Kind::Pinned) == is_pinned);
  unmap(*region);
  ask(request::Free{region->start});
  context().allocated_bytes -= region->bytes;
  context().regions.erase(address_of(pointer));
}

u64 product(u64 a, u64 b) {
  u64 result = 0;
  require(!__builtin_mul_overflow(a, b, &result), cudaErrorMemoryAllocation);
  return result;
}

void* device_pointer_to(Region& region, const void* pointer) {
  if (region.kind != Kind::Registered) return const_cast<void*>(pointer);
  if (!region.twin) {
    region.twin = allocate(region.bytes, "cudaHostRegister");
    share_with_host(region.twin, region.bytes);
  }
  return pointer_to(region.twin + (address_of(pointer) - region.start));
}

}  // namespace

Region* find_region(const void* pointer) {
  auto found = context().regions.upper_bound(address_of(pointer));
  if (found == context().regions.begin()) return nullptr;
  Region& region = (--found)->second;
  return address_of(pointer) - region.start < region.bytes ? &region : nullptr;
}

bool is_on_device(const void* pointer, u64 bytes) {
  const Region* region = find_region(pointer);
  if (!region) {
    require(pointer && !(has_device_addresses && address_of(pointer) - kFirstAddress < kCapacity));
    return false;
  }
  require(region->kind == Kind::Registered || bytes <= region->start + region->bytes - address_of(pointer));
  return region->kind == Kind::Device;
}

void* add_region(Kind kind, u64 bytes, const char* call) {
  if (bytes == 0) return nullptr;
  const u64 address = allocate(bytes, call);
  if (kind != Kind::Device) share_with_host(address, bytes);
  context().regions[address] = {kind, address, bytes};
  context().allocated_bytes += bytes;
  return pointer_to(address);
}

void share_with_host(u64 address, u64 bytes) {
  ask(request::Share{address, bytes});
  static const char* const path = std::getenv(kMirrorVariable);
  static const int mirror = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  const u64 first = address - address % getpagesize();
  if (!has_device_addresses || mmap(pointer_to(first), address + bytes - first, PROT_READ | PROT_WRITE,
                                    MAP_SHARED | MAP_FIXED, mirror, static_cast<off_t>(first)) == MAP_FAILED) {
    stop(
        "cannot map pinned or managed memory at the GPU's addresses, from 4 to 52 GiB: lift 'ulimit -v', or build the "
        "program without a sanitizer");
  }
}

void unmap(const Region& region) {
  if (region.kind != Kind::Managed && region.kind != Kind::Pinned) return;
  // The pages at either end may hold a neighbour.
  const u64 page = getpagesize(), first = round_up(region.start, page);
  const u64 end = (region.start + region.bytes) / page * page;
  if (first < end) mprotect(pointer_to(first), end - first, PROT_NONE);
}

}  // namespace warpline::cuda

using namespace warpline;
using namespace warpline::cuda;

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return api_call([&] {
    void*& result = given(pointer);
    result = add_region(Kind::Device, bytes, "cudaMalloc");
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api_call([&] {
    require(pointer && pitch);
    require(width <= kCapacity, cudaErrorMemoryAllocation);
    *pitch = round_up(width, kPitchAlignment);
    *pointer = add_region(Kind::Device, product(*pitch, height), "cudaMallocPitch");
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  size_t rows = 0;
  const cudaError_t error = api_call([&] {
    given(pointer) = {.xsize = extent.width, .ysize = extent.height};
    rows = product(extent.height, extent.depth);
  });
  return error ? error : cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return api_call([&] {
    require(pointer && (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
    *pointer = add_region(Kind::Managed, bytes, "cudaMallocManaged");
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return api_call([&] {
    void*& result = given(pointer);
    result = add_region(Kind::Pinned, bytes, "cudaHostAlloc");
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) { return cudaHostAlloc(pointer, bytes, 0); }

cudaError_t cudaFree(void* pointer) {
  return api_call([&] { remove_region(pointer, false); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return api_call([&] { remove_region(pointer, true); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return in_stream(stream, cudaMalloc, pointer, bytes);
}
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) { return in_stream(stream, cudaFree, pointer); }

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
  return api_call([&] {
    require(pointer && bytes);
    const u64 start = address_of(pointer);
    const auto next = context().regions.lower_bound(start);
    require(!find_region(pointer) && (next == context().regions.end() || next->first - start >= bytes),
            cudaErrorHostMemoryAlreadyRegistered);
    context().regions[start] = {Kind::Registered, start, bytes};
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api_call([&] {
    const Region* region = find_region(pointer);
    require(region && region->kind == Kind::Registered && region->start == address_of(pointer),
            cudaErrorHostMemoryNotRegistered);
    if (region->twin) ask(request::Free{region->twin});
    context().regions.erase(address_of(pointer));
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return api_call([&] {
    Region* region = find_region(on_host);
    require(on_device && region && region->kind != Kind::Device && flags == 0);
    *on_device = device_pointer_to(*region, on_host);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api_call([&] {
    constexpr std::array kTypes{cudaMemoryTypeDevice, cudaMemoryTypeManaged, cudaMemoryTypeHost, cudaMemoryTypeHost};
    constexpr int kNoDevice = -2;
    given(attributes) = {cudaMemoryTypeUnregistered, kNoDevice, nullptr, const_cast<void*>(pointer)};
    Region* region = find_region(pointer);
    if (!region) return;
    *attributes = {kTypes[static_cast<size_t>(region->kind)], 0, device_pointer_to(*region, pointer),
                   region->kind == Kind::Device ? nullptr : attributes->hostPointer};
  });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return api_call([&] {
    if (free_bytes) *free_bytes = device_facts().memory_bytes - context().allocated_bytes;
    if (total_bytes) *total_bytes = device_facts().memory_bytes;
  });
}

// Managed memory is always resident, so hints have nothing to do. CUDA 13 changed the arguments after the first two.
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/, int /*device*/) {
  return api_call([&] { require(find_region(pointer) && !is_on_device(pointer, bytes)); });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device, cudaStream_t /*stream*/) {
  return cudaMemAdvise(pointer, bytes, cudaMemAdviseSetPreferredLocation, device);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned /*flags*/) {
  return in_stream(stream, cudaMemAdvise, pointer, bytes, cudaMemAdviseSetAccessedBy, 0);
}

WARPLINE_ALIAS(cudaMemAdvise, _v2)
WARPLINE_ALIAS(cudaMemPrefetchAsync, _v2)
WARPLINE_ALIAS(cudaMemPrefetchAsync, _v2_ptsz)
WARPLINE_ALIAS(cudaMemPrefetchAsync, _ptsz)
WARPLINE_ALIAS(cudaStreamAttachMemAsync, _ptsz)
WARPLINE_ALIAS(cudaMallocAsync, _ptsz)
WARPLINE_ALIAS(cudaFreeAsync, _ptsz)
