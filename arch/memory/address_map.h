// Which L2 slice and DRAM channel an address belongs to.
#pragma once

#include <optional>

#include "arch/memory/stripes.h"

namespace warpline::arch {

class AddressMap {
 public:
  explicit AddressMap(const GpuConfig& config)
      : slices_(config.l2.slice_indexing, config.l2.slices, {config, 0, nullptr, nullptr, nullptr}),
        shift_(std::countr_zero(config.l2.interleave_bytes)),
        lines_shift_(shift_ - std::countr_zero(config.l2.line_bytes)),
        per_channel_(config.l2.slices / config.dram.channels),
        per_partition_(config.l2.slices / config.l2.partitions) {
    if (Stripes::width_of(config.l2) > 1) stripes_.emplace(config);
  }

  u32 home_of(u64 address) const { return place_of(address >> shift_).slice; }
  u32 channel_of(u32 slice) const { return slice / per_channel_; }
  // The slice that holds the same addresses in the other partition.
  u32 counterpart_of(u32 slice) const {
    return slice < per_partition_ ? slice + per_partition_ : slice - per_partition_;
  }
  u32 partition_of(u32 slice) const { return slice >= per_partition_; }

  // Without gaps: the numbers of one slice's lines, and the addresses of one channel.
  u32 within_slice(u32 line) const {
    return place_of(line >> lines_shift_).row << lines_shift_ | (line & ((1U << lines_shift_) - 1));
  }
  u64 within_channel(u64 address) const {
    const auto [slice, row] = place_of(address >> shift_);
    return (u64{row} * per_channel_ + (per_channel_ == 1 ? 0 : slice % per_channel_)) << shift_ | offset_of(address);
  }

 private:
  SlicePlace place_of(u32 piece) const {
    return stripes_ ? stripes_->place_of(piece) : SlicePlace{slices_.place_of(piece), slices_.row_of(piece)};
  }
  u64 offset_of(u64 address) const { return address & low_bits(shift_); }

  Placement slices_;
  std::optional<Stripes> stripes_;
  u32 shift_, lines_shift_;  // for the interleave, in bytes and in lines
  u32 per_channel_, per_partition_;
};

}  // namespace warpline::arch
