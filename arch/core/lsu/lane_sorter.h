// Sorts a wave's lanes by the aligned span of memory that each one touches.
#pragma once

#include "arch/protocol/masks.h"

namespace warpline::arch {

// The lanes of a memory instruction that share a request.
struct CoalescedRequest {
  u64 lanes;
  u32 segment;  // the address, in segments
  WordMask words;
  SectorMask sectors;
  u8 row;  // of the access's data
  isa::Space space;
  u8 tag_bank;  // before it is cut down to the number of banks
};

struct LaneAddresses {
  std::array<const u64*, 2> of_warp{};
  u64 lanes = 0;
  u32 bytes = 0;  // for each lane
  isa::Space space = isa::Space::Global;
  u8 row = 0;  // of the access's data
};

// Folding the upper bits in spreads every power-of-two stride over the banks.
constexpr u32 tag_bank_of(u32 segment) {
  for (const u32 shift : {16, 8, 4, 2}) segment ^= segment >> shift;
  return segment;
}

// Lanes share a request if they touch the same span of 2^`span_shift` bytes, and are in the same aligned group of
// `group_lanes`. Returns how many requests there are. They are in order of their lowest lanes, and have the span's
// number in place of the segment's.
u32 sort_lanes(const LaneAddresses& addresses, u32 group_lanes, u32 span_shift, CoalescedRequest* requests);

}  // namespace warpline::arch
