#include "isa/exec/global_memory.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "isa/base/errors.h"

namespace warpline::isa {
namespace {

constexpr u64 kPageBytes = 2 << 20;

// Addresses cost the host nothing, but `ulimit -v` and some tools ration them.
std::span<u8> reserve_addresses(u64 bytes) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min<u64>(bytes, limit.rlim_cur / 3 * 2);
  for (; bytes >= 2 * kPageBytes; bytes /= 2) {
    void* start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start != MAP_FAILED) return {static_cast<u8*>(start), bytes};
  }
  throw InputError("this host has no room for the GPU's memory; see 'ulimit -v'");
}

std::span<u8> whole_pages_in(std::span<u8> bytes, size_t page_bytes) {
  void* first = bytes.data();
  size_t left = bytes.size();
  if (!std::align(page_bytes, page_bytes, first, left)) return bytes.last(0);
  return {static_cast<u8*>(first), left - left % page_bytes};
}

void advise(std::span<u8> pages, int advice) {
  if (!pages.empty()) madvise(pages.data(), pages.size(), advice);
}

// Whole pages go back to the host, which has zeros for whoever touches them next.
void clear(std::span<u8> bytes) {
  const std::span<u8> pages = whole_pages_in(bytes, getpagesize());
  advise(pages, MADV_DONTNEED);
  std::fill(bytes.data(), pages.data(), 0);
  std::fill(pages.data() + pages.size(), bytes.data() + bytes.size(), 0);
}

// What would cross a page starts at one.
u64 place_from(u64 first, u64 bytes, u64 alignment) {
  const u64 address = round_up(first, alignment);
  return address % kPageBytes + bytes > kPageBytes ? round_up(address, kPageBytes) : address;
}

}  // namespace

GlobalMemory::GlobalMemory(u64 capacity)
    : capacity_(capacity), reserved_(reserve_addresses(capacity + (kAddressBytes - kCapacity))) {
  const std::span<u8> pages = whole_pages_in(reserved_, kPageBytes);
  bytes_ = pages.data();
  add_hole({kFirstAddress, kFirstAddress + pages.size()});
}

GlobalMemory::~GlobalMemory() { munmap(reserved_.data(), reserved_.size()); }

std::span<u8> GlobalMemory::to_fill(std::span<u8> bytes) {
  advise(whole_pages_in(bytes, kPageBytes), MADV_HUGEPAGE);
  return bytes;
}

void GlobalMemory::add_hole(Range hole) {
  if (hole.first == hole.end) return;
  holes_.emplace(hole.first, hole.end);
  holes_by_size_.emplace(hole.end - hole.first, hole.first);
}

void GlobalMemory::remove_hole(Range hole) {
  holes_.erase(hole.first);
  holes_by_size_.erase({hole.end - hole.first, hole.first});
}

void GlobalMemory::back_up_to(u64 end, const std::string& name) {
  end = round_up(end, kPageBytes);
  if (end <= backed_end_) return;
  if (mprotect(host(backed_end_), end - backed_end_, PROT_READ | PROT_WRITE) != 0)
    throw InputError(fmt::format("this host cannot provide the memory for {}", name));
  backed_end_ = end;
}

void GlobalMemory::forget_freed(Range range) {
  auto old = freed_.upper_bound(range.end);
  while (old != freed_.end() && old->second.taken.end > range.first) old = freed_.erase(old);
}

void GlobalMemory::check_capacity(u64 bytes, const std::string& name, bool hidden) const {
  if (bytes > (hidden ? kAddressBytes : free_bytes())) {
    throw InputError(
        fmt::format("{} does not fit: it has {} bytes, and {} of the GPU's {} MiB are free (dram.size_mib)", name,
                    bytes, free_bytes() >> 20, capacity_ >> 20));
  }
}

Allocation& GlobalMemory::take(Range hole, Range taken, Allocation allocation, bool hidden) {
  const u64 address = allocation.address, bytes = allocation.bytes, needed = taken.end - address;
  if (address < backed_end_) clear({host(address), std::min(needed, backed_end_ - address)});
  back_up_to(taken.end, allocation.name);
  remove_hole(hole);
  add_hole({hole.first, taken.first});
  add_hole({taken.end, hole.end});
  forget_freed(taken);
  // Huge pages fill faster, but would cost a vast buffer that is barely touched 2 MiB a touch.
  if (!hidden && bytes >= kPageBytes / 2 && bytes <= 128 << 20) to_fill({host(address), round_up(needed, kPageBytes)});
  if (!hidden) used_ += round_up(bytes, kAlignment);
  return (hidden ? hidden_ : visible_)[address] = {{address, bytes, std::move(allocation.name), host(address)}, taken};
}

Allocation& GlobalMemory::allocate(u64 bytes, std::string name, u64 alignment, bool hidden) {
  check_capacity(bytes, name, hidden);
  // A gap follows each allocation, so that running off its end faults.
  alignment = std::max(alignment, kAlignment);
  const u64 needed = round_up(bytes, alignment) + kAlignment;
  if (holes_by_size_.lower_bound({needed + alignment + kPageBytes, 0}) == holes_by_size_.end()) {
    for (const Range range : std::exchange(held_back_, {})) release(range);
  }
  auto best = holes_by_size_.lower_bound({needed, 0});
  if (best != holes_by_size_.end() && place_from(best->second, needed, alignment) + needed > best->second + best->first)
    best = holes_by_size_.lower_bound({needed + alignment + kPageBytes, 0});
  if (best == holes_by_size_.end())
    throw InputError(fmt::format("{} does not fit: there are no {} free addresses in a row", name, bytes));

  const Range hole{best->second, best->second + best->first};
  const u64 address = place_from(hole.first, needed, alignment);
  return take(hole, {hole.first, address + needed}, {address, bytes, std::move(name)}, hidden);
}

Allocation& GlobalMemory::allocate_at(u64 address, u64 bytes, std::string name) {
  check_capacity(bytes, name, false);
  const Range taken{address, address + round_up(bytes, kAlignment) + kAlignment};
  const auto after = holes_.upper_bound(address);
  if (address % kAlignment || after == holes_.begin() || taken.end < address || std::prev(after)->second < taken.end) {
    throw InputError(
        fmt::format("{} cannot lie at {:#x}: that must be a multiple of {} in the GPU's memory, which starts at {:#x}, "
                    "and {} bytes clear of other buffers",
                    name, address, kAlignment, kFirstAddress, kAlignment));
  }
  return take({std::prev(after)->first, std::prev(after)->second}, taken, {address, bytes, std::move(name)}, false);
}

void GlobalMemory::share(u64 address, int file) {
  Placed& allocation = visible_.at(address);
  if (mmap(allocation.host, allocation.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
           static_cast<off_t>(address)) == MAP_FAILED) {
    throw InputError(fmt::format("this host cannot share {} with the program", allocation.name));
  }
  allocation.is_shared = true;
}

void GlobalMemory::free(u64 address) {
  auto node = visible_.extract(address);
  if (node) used_ -= round_up(node.mapped().bytes, kAlignment);
  if (!node) node = hidden_.extract(address);
  if (!node) throw InputError(fmt::format("{:#x} is not the start of an allocation", address));
  const Range taken = node.mapped().taken;
  if (const Placed& old = node.mapped(); old.is_shared) {
    madvise(old.host, old.bytes, MADV_REMOVE);
    constexpr int kPrivate = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (mmap(old.host, old.bytes, PROT_READ | PROT_WRITE, kPrivate, -1, 0) == MAP_FAILED) throw std::bad_alloc();
  }
  freed_.insert(std::move(node));
  if (!puts_off_reuse_) return release(taken);
  held_back_.push_back(taken);
  advise(whole_pages_in({host(taken.first), taken.end - taken.first}, getpagesize()), MADV_DONTNEED);
}

void GlobalMemory::release(Range taken) {
  Range hole = taken;
  if (const auto next = holes_.find(hole.end); next != holes_.end()) {
    hole.end = next->second;
    remove_hole({taken.end, hole.end});
  }
  if (const auto next = holes_.lower_bound(hole.first);
      next != holes_.begin() && std::prev(next)->second == hole.first) {
    hole.first = std::prev(next)->first;
    remove_hole({hole.first, taken.first});
  }
  add_hole(hole);

  // With the pages at either end, if their other allocations have gone before.
  const auto touched = [&](u64 page_bytes) {
    const u64 first = std::max(hole.first, taken.first - taken.first % page_bytes);
    return whole_pages_in({host(first), std::min(hole.end, round_up(taken.end, page_bytes)) - first}, page_bytes);
  };
  advise(touched(kPageBytes), MADV_NOHUGEPAGE);
  advise(touched(kPageBytes), MADV_DONTNEED);
  advise(touched(getpagesize()), MADV_DONTNEED);
}

bool GlobalMemory::has_special_buffers() const {
  return std::ranges::any_of(visible_, [](const auto& each) { return each.second.is_special(); });
}

std::string GlobalMemory::describe_nearest(u64 address) const {
  if (const auto old = freed_.lower_bound(address); old != freed_.end() && old->second.holds(address, 1))
    return fmt::format("inside {}, which has been freed", old->second.name);
  if (visible_.empty()) return "and there are no buffers";
  const auto distance = [&](const Allocation& to) {
    return address < to.address ? to.address - address : address - std::min(address, to.address + to.bytes);
  };
  const auto below = visible_.lower_bound(address), above = below == visible_.begin() ? below : std::prev(below);
  const bool is_below = below != visible_.end() && distance(below->second) <= distance(above->second);
  const Allocation& nearest = (is_below ? below : above)->second;
  const char* where = address < nearest.address ? "before the start" : "past the end";
  if (nearest.holds(address, 1))
    return fmt::format("running over the end of {} ({} bytes)", nearest.name, nearest.bytes);
  return fmt::format("{} bytes {} of {} ({} bytes)", distance(nearest), where, nearest.name, nearest.bytes);
}

}  // namespace warpline::isa
