// The GPU's memory: its bytes, and the allocations that a kernel may touch.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <ranges>
#include <set>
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
  bool on_host = false;     // lives in the host's memory, across the bus

  bool is_special() const { return coherent || data_share || on_host; }
  bool holds(u64 first, u64 count) const { return first - address <= bytes && count <= bytes - (first - address); }
  u8* host_at(u64 within) const { return host + (within - address); }
};

// Addresses depend only on the order of allocations and frees. The host gives memory to a page when it is first
// touched, and gets it back when it is freed.
class GlobalMemory {
 public:
  static constexpr u64 kFirstAddress = u64{1} << 32;  // a pointer cut to 32 bits faults
  static constexpr u64 kCapacity = u64{256} << 30;    // the most that a GPU can have
  // More than the capacity, for hidden allocations and for holes that are too small to use.
  static constexpr u64 kAddressBytes = kCapacity / 2 * 3;
  static constexpr u64 kAlignment = 512;

  explicit GlobalMemory(u64 capacity = kCapacity);
  GlobalMemory(const GlobalMemory&) = delete;
  GlobalMemory& operator=(const GlobalMemory&) = delete;
  ~GlobalMemory();

  // Zeroed. A `hidden` allocation takes none of the capacity, and kernels cannot reach it by a global address.
  Allocation& allocate(u64 bytes, std::string name, u64 alignment = kAlignment, bool hidden = false);
  // Just there, which must be free.
  Allocation& allocate_at(u64 address, u64 bytes, std::string name);
  void free(u64 address);
  // The allocation, which has pages of its own, now lies in this file at the offset of its address. It is zeroed.
  void share(u64 address, int file);
  // From now on, freed addresses are used again only when there are no others.
  void put_off_reuse() { puts_off_reuse_ = true; }
  u64 free_bytes() const { return capacity_ - used_; }

  const Allocation* find(u64 address) const {
    const auto found = visible_.lower_bound(address);
    return found != visible_.end() && found->second.holds(address, 0) ? &found->second : nullptr;
  }
  // "12 bytes past the end of buffer 'x' (4096 bytes)"
  std::string describe_nearest(u64 address) const;
  bool has_special_buffers() const;
  // Valid to the end of the 2 MiB page, for any address that was ever allocated.
  u8* host(u64 address) const { return bytes_ + (address - kFirstAddress); }
  u64 backed_bytes() const { return backed_end_ - kFirstAddress; }
  bool is_backed(u64 address, u64 bytes) const { return address >= kFirstAddress && address + bytes <= backed_end_; }
  // Returns these bytes of an allocation, which must then all be written: they get huge pages even in a vast one.
  static std::span<u8> to_fill(std::span<u8> bytes);

 private:
  struct Range {
    u64 first, end;
  };
  // With the padding before it and the gap after it.
  struct Placed : Allocation {
    Range taken;
    bool is_shared = false;
  };
  // From the highest address down, so that `lower_bound` finds the one that starts at or below an address.
  using Allocations = std::map<u64, Placed, std::greater<>>;

  void release(Range taken);
  void check_capacity(u64 bytes, const std::string& name, bool hidden) const;
  Allocation& take(Range hole, Range taken, Allocation allocation, bool hidden);
  void add_hole(Range hole);
  void remove_hole(Range hole);
  void back_up_to(u64 end, const std::string& name);
  void forget_freed(Range range);

  u64 capacity_, used_ = 0;
  bool puts_off_reuse_ = false;
  std::vector<Range> held_back_;  // freed, but not yet holes
  std::span<u8> reserved_;        // the host's addresses; pages become usable up to `backed_end_`
  u8* bytes_ = nullptr;
  u64 backed_end_ = kFirstAddress;
  Allocations visible_, hidden_;
  Allocations freed_;                            // for messages, until their place is taken
  std::map<u64, u64> holes_;                     // from the first address to the end
  std::set<std::pair<u64, u64>> holes_by_size_;  // bytes, and the first address
};

}  // namespace warpline::isa
