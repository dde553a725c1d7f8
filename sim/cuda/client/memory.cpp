#include "sim/cuda/client/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "isa/exec/global_memory.h"
#include "sim/cuda/client/early_reads.h"
#include "sim/cuda/client/streams.h"

namespace warpline::cuda {
namespace {

using Kind = Region::Kind;
constexpr u64 kFirstAddress = isa::GlobalMemory::kFirstAddress, kAddressBytes = isa::GlobalMemory::kAddressBytes;
constexpr int kUnusable = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// So that no host pointer equals a device pointer, and the host faults on one as it would with a real GPU.
const bool has_device_addresses = mmap(pointer_to(kFirstAddress), kAddressBytes, PROT_NONE,
                                       kUnusable | MAP_FIXED_NOREPLACE, -1, 0) == pointer_to(kFirstAddress);

Region take_region(u64 address, bool is_pinned) {
  const Region* region = find_region(address);
  require(region && region->start == address && region->number && region->kind != Kind::Registered);
  require((region->kind == Kind::Pinned) == is_pinned);
  return context().regions.extract(address).mapped();
}

u64 ask_for_memory(Kind kind, u64 bytes, const std::string& name) {
  const request::Allocate request{bytes, static_cast<Placement>(kind)};
  try {
    return ask(request, name).head.value;
  } catch (const Failure&) {
    await_all();  // for the frees that are on their way
    return ask(request, name).head.value;
  }
}

}  // namespace

u64 checked_product(u64 a, u64 b) {
  u64 result = 0;
  require(!__builtin_mul_overflow(a, b, &result), cudaErrorMemoryAllocation);
  return result;
}

Region* find_region(u64 address) {
  auto found = context().regions.upper_bound(address);
  if (found == context().regions.begin()) return nullptr;
  Region& region = (--found)->second;
  return address - region.start < region.bytes ? &region : nullptr;
}

std::optional<u64> device_address(u64 address, u64 bytes) {
  const Region* region = find_region(address);
  if (!region) {
    require(address && !(has_device_addresses && address - kFirstAddress < kAddressBytes));
    return std::nullopt;
  }
  const bool fits = bytes <= region->start + region->bytes - address;
  if (region->kind == Kind::Registered) return fits ? std::optional(mapped_address(address)) : std::nullopt;
  require(fits);
  return address;
}

u64 mapped_address(u64 address) {
  const Region* region = find_region(address);
  require(region && region->kind != Kind::Device);
  return region->kind == Kind::Registered ? region->twin + (address - region->start) : address;
}

u64 allocate(Kind kind, u64 bytes, const char* call, unsigned flags) {
  if (bytes == 0) return 0;
  const u64 number = ++context().allocations_made;
  const u64 address = ask_for_memory(kind, bytes, call + (" #" + std::to_string(number)));
  if (kind != Kind::Device) map_shared(address, address, bytes);
  context().regions[address] = {kind, address, bytes, number, flags};
  return address;
}

std::pair<u64, u64> allocate_pitched(u64 width, u64 rows, const char* call) {
  require(width <= kAddressBytes, cudaErrorMemoryAllocation);
  const u64 pitch = round_up(width, kPitchAlignment);
  return {allocate(Kind::Device, checked_product(pitch, rows), call), pitch};
}

void release(u64 address, bool is_pinned) {
  if (!address) return;
  await_all();
  unmap(take_region(address, is_pinned));
  ask(request::Free{address});
}

void release_in_stream(u64 address, CUstream_st& stream, const std::vector<WorkId>& also_after) {
  if (!address) return;
  if (!stream.capture) {
    const Region* region = find_region(address);
    unmap(take_region(address, region && region->kind == Kind::Pinned));
    submit(stream, {work::Free{address}}, also_after);
    return;
  }
  require(find_region(address) != nullptr);
  stream.capture->memory.emplace_back(nullptr, [address, number = find_region(address)->number](void*) {
    const Region* region = find_region(address);
    if (region && region->number == number) run_call([&] { release(address, false); });
  });
}

u64 free_bytes() { return ask(request::CountFreeBytes{}).head.value; }

void map_shared(u64 host, u64 address, u64 bytes) {
  static const char* const path = std::getenv(kSharedFileVariable);
  static const int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (!has_device_addresses || mmap(pointer_to(host), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                                    static_cast<off_t>(address)) == MAP_FAILED) {
    stop(
        "cannot map pinned or managed memory at the GPU's addresses, from 4 to 388 GiB: lift 'ulimit -v', or build "
        "the program without a sanitizer");
  }
}

void unmap(const Region& region) {
  stop_watching_results();
  if (region.kind != Kind::Managed && region.kind != Kind::Pinned) return;
  if (mmap(pointer_to(region.start), region.bytes, PROT_NONE, kUnusable | MAP_FIXED, -1, 0) == MAP_FAILED)
    stop("cannot unmap pinned or managed memory: the program may have too many mappings");
}

void take_memory_hint(u64 address, u64 bytes) {
  require(device_address(address, bytes) && find_region(address)->kind != Kind::Device);
  warn("the migration of managed memory is not modelled, so advice and prefetches change nothing");
}

}  // namespace warpline::cuda
