// What changes the L2 and the L3 without taking time: the host's writes and copies, and blocks that ran functionally.
#pragma once

#include <deque>
#include <set>

#include "arch/cache/l2_slice.h"
#include "arch/dram_traffic.h"
#include "isa/exec/footprint.h"

namespace warpline::arch {

class UntimedTraffic {
 public:
  // The slices may be added later.
  UntimedTraffic(const L2Config& config, const AddressMap& map, const std::vector<L2Slice*>& l2,
                 const std::vector<L2Slice*>& l3)
      : config_(config), map_(map), l2_(l2), l3_(l3) {}

  void invalidate(u64 address, u64 bytes);
  void invalidate_all();
  // A copy or a set passes through. It is put off until `settle`, since only the end of many can stay.
  void transfer(u64 address, u64 bytes);
  // Before anything is timed.
  void settle();
  // The first of these was touched longest ago.
  DramTraffic warm(std::span<const isa::Footprint::Use> uses);
  // So many bytes have entered or left the L2, by this or any other way.
  void note_turnover(u64 bytes);

 private:
  struct Range {
    u64 first, end;
  };

  u64 capacity() const { return u64{config_.size_kib} << 10; }
  L2Slice::Warmed warm_line(u64 address, SectorMask sectors, const isa::Footprint::Use& use);

  const L2Config& config_;
  const AddressMap& map_;
  const std::vector<L2Slice*>&l2_, &l3_;
  std::deque<Range> transfers_;  // that have been put off
  u64 transfer_bytes_ = 0;
  std::set<u64> resident_footprints_;  // digests of those that were found wholly in the L2
  u64 turnover_ = 0;                   // since the first of them
};

}  // namespace warpline::arch
