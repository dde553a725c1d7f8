// Sorts a wave's lanes by the aligned segment of memory that each one touches.
#pragma once

#include "isa/base/lanes.h"

namespace warpline::arch {

struct LaneAddresses {
  std::array<const u64*, 2> of_warp{};
  u64 lanes = 0;
  u32 bytes = 0;  // for each lane
};

struct Segment {
  u32 number;
  u32 words;  // of its 128-byte block, that are touched
  u64 lanes;
};
using Segments = std::array<Segment, size_t{2} * kWarpLanes>;

// Lanes share a segment only within aligned groups of `group_lanes`. Returns how many there are, in order of their
// lowest lanes.
u32 find_segments(const LaneAddresses& addresses, u32 group_lanes, u32 segment_shift, Segments& segments);

}  // namespace warpline::arch
