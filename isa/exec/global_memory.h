// The GPU's memory: its bytes, and the allocations that a kernel may touch.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "isa/base/lanes.h"

namespace warpline::isa {

struct Allocation {
  u64 address = 0, bytes = 0;
  std::string name;
  u8* host = nullptr;
  bool coherent = false;    // kept out of caches that other cores' stores do not reach
  bool data_share = false;  // lives in the global data share

  bool holds(u64 first, u64 count) const { return first - address <= bytes && count <= bytes - (first - address); }
  u8* host_at(u64 within) const { return host + (within - address); }
};

// Addresses depend only on the order of allocations. The host gives memory to a page when it is first touched.
class GlobalMemory {
 public:
  static constexpr u64 kFirstAddress = u64{1} << 32;  // a pointer cut to 32 bits faults
  static constexpr u64 kCapacity = u64{48} << 30;
  static constexpr u64 kAlignment = 512;

  // Zeroed. Kernels cannot reach a `hidden` allocation by a global address.
  Allocation& allocate(u64 bytes, std::string name, u64 alignment = kAlignment, bool hidden = false);
  void free(u64 address);

  const Allocation* find(u64 address) const {
    const auto after = std::ranges::upper_bound(allocations_, address, {}, &Allocation::address);
    return after != allocations_.begin() && std::prev(after)->holds(address, 0) ? &*std::prev(after) : nullptr;
  }
  // Those that a kernel can reach.
  const std::vector<Allocation>& allocations() const { return allocations_; }
  size_t index_of(const Allocation& allocation) const { return &allocation - allocations_.data(); }
  // "12 bytes past the end of buffer 'x' (4096 bytes)"
  std::string describe_nearest(u64 address) const;
  bool has_special_buffers() const;
  // Valid to the end of the 2 MiB page, for any address that was ever allocated.
  u8* host(u64 address) const { return pages_[(address - kFirstAddress) / kPageBytes] + address % kPageBytes; }
  bool is_backed(u64 address, u64 bytes) const { return address >= kFirstAddress && address + bytes <= end_of_pages(); }
  // Returns these bytes of an allocation, which must then all be written: they get huge pages even in a vast one.
  static std::span<u8> to_fill(std::span<u8> bytes);

 private:
  static constexpr u64 kPageBytes = 2 << 20;

  struct Unmap {
    size_t bytes;
    void operator()(u8* start) const;
  };

  u64 end_of_pages() const { return kFirstAddress + pages_.size() * kPageBytes; }
  void add_pages(u64 bytes, bool dense);

  std::vector<Allocation> allocations_, hidden_, freed_;  // by address
  std::vector<std::unique_ptr<u8, Unmap>> mappings_;
  std::vector<u8*> pages_;
  u64 next_ = kFirstAddress;
};

}  // namespace warpline::isa
