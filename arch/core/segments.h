// Sorts a wave's lanes by the aligned segment of memory that each one touches.
#pragma once

#include "arch/base/packet.h"

namespace warpline::arch {

struct LaneAddresses {
  std::array<const u64*, 2> of_warp{};
  u64 lanes = 0;
  u32 bytes = 0;  // for each lane
  isa::Space space = isa::Space::Global;
  u8 row = 0;  // of the access's data
};

// Folding the upper bits in spreads every power-of-two stride over the banks.
constexpr u32 tag_bank_of(u32 block) {
  for (const u32 shift : {16, 8, 4, 2}) block ^= block >> shift;
  return block;
}

// Lanes share a segment only within aligned groups of `group_lanes`. Returns how many there are. In order of their
// lowest lanes, each gets a piece with the sectors that it touches and, in place of the block, its number.
u32 find_segments(const LaneAddresses& addresses, u32 group_lanes, u32 segment_shift, Piece* segments);

}  // namespace warpline::arch
