#include "arch/core/segments.h"

#include "isa/base/vectorized.h"

namespace warpline::arch {
namespace {

struct LaneRows {
  std::array<Row, 2> numbers, words;
};

// The segment of the lowest of `lanes`, compared with all the others at once.
Piece segment_of_leader(const LaneRows& rows, u64 lanes) {
  const u32 leader = std::countr_zero(lanes);
  Piece segment{.block = rows.numbers[leader / kWarpLanes][leader % kWarpLanes]};
  for (u32 warp = 0; warp < 2 && lanes >> kWarpLanes * warp; ++warp) {
    const auto candidates = static_cast<LaneMask>(lanes >> kWarpLanes * warp);
    LaneMask matches = 0;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      const u32 match = kLaneBit[lane] & candidates & all_if(rows.numbers[warp][lane] == segment.block);
      matches |= match;
      segment.words |= rows.words[warp][lane] & all_if(match != 0);
    }
    segment.lanes |= u64{matches} << kWarpLanes * warp;
  }
  return segment;
}

// Lane by lane, through a hash table. Returns the new count.
u32 add_scattered(const LaneRows& rows, u64 lanes, Piece* segments, u32 count) {
  std::array<u8, 256> table{};  // one more than an index
  for (const u32 lane : Bits(lanes)) {
    const u32 number = rows.numbers[lane / kWarpLanes][lane % kWarpLanes];
    const u32 words = rows.words[lane / kWarpLanes][lane % kWarpLanes];
    u8 place = number * 0x9E3779B9 >> 24;
    while (table[place] && segments[table[place] - 1].block != number) ++place;
    if (table[place]) {
      segments[table[place] - 1].words |= words;
      segments[table[place] - 1].lanes |= u64{1} << lane;
    } else {
      segments[count] = {u64{1} << lane, number, words};
      table[place] = ++count;
    }
  }
  return count;
}

u32 sort_lanes(const LaneAddresses& in, u32 group_lanes, u32 segment_shift, Piece* segments) {
  constexpr int kWorthAVector = 3;
  const auto words_of_lane = static_cast<u32>(low_bits((in.bytes + 3) / 4));
  LaneRows rows;
  for (u32 warp = 0; warp < 2 && in.lanes >> kWarpLanes * warp; ++warp) {
    const u64* address = in.of_warp[warp] ? in.of_warp[warp] : in.of_warp[1 - warp];
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      rows.numbers[warp][lane] = address[lane] >> segment_shift;
      rows.words[warp][lane] = words_of_lane << (static_cast<u32>(address[lane]) / 4 % 32);
    }
  }
  u32 count = 0;
  for (u64 group = low_bits(group_lanes), rest = in.lanes; rest; rest &= ~group, group <<= group_lanes % 64) {
    u64 left = rest & group;
    for (bool is_dense = true; left && is_dense; ++count) {
      segments[count] = segment_of_leader(rows, left);
      left &= ~segments[count].lanes;
      is_dense = std::popcount(segments[count].lanes) >= kWorthAVector;
    }
    if (left) count = add_scattered(rows, left, segments, count);
  }
  return count;
}

}  // namespace

u32 find_segments(const LaneAddresses& addresses, u32 group_lanes, u32 segment_shift, Piece* segments) {
  return vectorized<sort_lanes>(addresses, group_lanes, segment_shift, segments);
}

}  // namespace warpline::arch
