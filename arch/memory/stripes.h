// Addresses that reach the L2's slices in stripes: a run of them stays on one small group of slices, so that a small
// table is served by few. A group's slices lie near and far, and two neighbouring stripes have the same group, one in
// each partition.
#pragma once

#include <numeric>

#include "arch/config.h"
#include "arch/policies/indexing.h"

namespace warpline::arch {

struct SlicePlace {
  u32 slice;
  u32 row;  // among that slice's pieces of `interleave_bytes`, without gaps
};

class Stripes {
 public:
  // How many slices one stripe lies on. 1 if there are no stripes.
  static u32 width_of(const L2Config& l2) {
    const u32 most = std::clamp(l2.stripe_bytes / l2.interleave_bytes, 1U, l2.stripe_slices);
    return std::gcd(most, l2.slices / l2.partitions);
  }

  explicit Stripes(const GpuConfig& config)
      : width_(width_of(config.l2)),
        per_partition_(config.l2.slices / config.l2.partitions),
        group_count_(per_partition_ / width_),
        side_mask_(config.l2.partitions - 1),
        stripe_shift_(std::countr_zero(config.l2.stripe_bytes / config.l2.interleave_bytes)),
        repeat_shift_(stripe_shift_ - std::countr_zero(width_)),
        places_(config.l2.slice_indexing, kRounds * group_count_, {config, 0, nullptr, nullptr, nullptr}) {
    for (u32 round = 0; round < kRounds; ++round) {
      for (u32 first = 0; first < group_count_; ++first) groups_.push_back({first, round});
    }
  }

  // Within a stripe two slices take turns, A B A B, and then the next two.
  SlicePlace place_of(u32 piece) const {
    const u32 stripe = piece >> stripe_shift_, pair = stripe >> side_mask_;
    const u32 lap = places_.row_of(pair);
    const SlicePlace group = groups_[places_.place_of(pair)];
    const u32 side = (stripe ^ ~scramble(pair) >> 31) & side_mask_;
    // Stripes that share a group begin on different slices of it, which spreads strides.
    const u32 start = (group.row >> 1 | (stripe & side_mask_) << 1 | (group.row & 1) << 2) ^ scramble(lap) >> 24;
    const u32 turn = (piece & 1) | (piece >> repeat_shift_ & ~1U);
    return {side * per_partition_ + group.slice + ((turn ^ start) & (width_ - 1)) * group_count_,
            (lap * kRounds + group.row) << repeat_shift_ | (piece >> 1 & ((1U << repeat_shift_) - 1))};
  }

 private:
  // The indexing policy turns this many rounds of all groups at once, so that neighbouring pairs seldom share a group.
  static constexpr u32 kRounds = 4;

  static u32 scramble(u32 number) { return number * 0x9E3779B9; }

  u32 width_, per_partition_, group_count_, side_mask_, stripe_shift_, repeat_shift_;
  Placement places_;
  std::vector<SlicePlace> groups_;  // by place: the group's first slice, and the round
};

}  // namespace warpline::arch
