#include "isa/exec/global_memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "isa/base/errors.h"

namespace warpline::isa {

void GlobalMemory::Unmap::operator()(u8* start) const { munmap(start, bytes); }

void GlobalMemory::add_pages(u64 bytes, bool dense) {
  const u64 size = round_up(bytes, kPageBytes);
  void* mapping =
      mmap(nullptr, size + kPageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw InputError(fmt::format("this host cannot provide {} bytes of GPU memory", bytes));
  u8* start = mappings_.emplace_back(static_cast<u8*>(mapping), Unmap{size + kPageBytes}).get();
  start += -reinterpret_cast<std::uintptr_t>(start) % kPageBytes;
  if (dense) madvise(start, size, MADV_HUGEPAGE);
  for (u64 offset = 0; offset < size; offset += kPageBytes) pages_.push_back(start + offset);
}

std::span<u8> GlobalMemory::to_fill(std::span<u8> bytes) {
  void* first = bytes.data();
  size_t left = bytes.size();
  if (std::align(kPageBytes, kPageBytes, first, left)) madvise(first, left - left % kPageBytes, MADV_HUGEPAGE);
  return bytes;
}

Allocation& GlobalMemory::allocate(u64 bytes, std::string name, u64 alignment, bool hidden) {
  const auto before = [](const std::vector<Allocation>& list, u64 address) {
    return std::ranges::lower_bound(list, address, {}, &Allocation::address);
  };
  std::vector<Allocation>& list = hidden ? hidden_ : allocations_;
  const auto reusable = std::ranges::find_if(freed_, [&](const Allocation& hole) {
    return hole.bytes >= bytes && hole.bytes / 2 <= bytes && hole.address % alignment == 0;
  });
  u64 address = round_up(next_, std::max(alignment, kAlignment));
  if (reusable != freed_.end()) {
    address = reusable->address;
    std::memset(reusable->host, 0, bytes);
    freed_.erase(reusable);
  } else {
    if (bytes > kCapacity || end_of_pages() - kFirstAddress + bytes > kCapacity) {
      throw InputError(fmt::format("{} does not fit: GPU memory is limited to {} GiB", name, kCapacity >> 30));
    }
    // A gap follows each allocation, so that running off its end faults.
    if (address + bytes + kAlignment > end_of_pages()) {
      address = end_of_pages();
      // Huge pages fill faster, but would cost a vast buffer that is barely touched 2 MiB a touch.
      add_pages(bytes + kAlignment, !hidden && bytes >= kPageBytes / 2 && bytes <= 128 << 20);
    }
    next_ = address + bytes + kAlignment;
  }
  return *list.insert(before(list, address), {address, bytes, std::move(name), host(address)});
}

void GlobalMemory::free(u64 address) {
  for (std::vector<Allocation>* list : {&allocations_, &hidden_}) {
    const auto found = std::ranges::find(*list, address, &Allocation::address);
    if (found == list->end()) continue;
    freed_.push_back(std::move(*found));
    list->erase(found);
    return;
  }
  throw InputError(fmt::format("{:#x} is not the start of an allocation", address));
}

bool GlobalMemory::has_special_buffers() const {
  return std::ranges::any_of(allocations_, [](const Allocation& each) { return each.coherent || each.data_share; });
}

std::string GlobalMemory::describe_nearest(u64 address) const {
  for (const Allocation& hole : freed_) {
    if (hole.holds(address, 1)) return fmt::format("inside {}, which has been freed", hole.name);
  }
  if (allocations_.empty()) return "and there are no buffers";
  const auto distance = [&](const Allocation& to) {
    return address < to.address ? to.address - address : address - std::min(address, to.address + to.bytes);
  };
  const Allocation& nearest = *std::ranges::min_element(allocations_, {}, distance);
  const char* where = address < nearest.address ? "before the start" : "past the end";
  if (nearest.holds(address, 1))
    return fmt::format("running over the end of {} ({} bytes)", nearest.name, nearest.bytes);
  return fmt::format("{} bytes {} of {} ({} bytes)", distance(nearest), where, nearest.name, nearest.bytes);
}

}  // namespace warpline::isa
