#include "arch/core/segments.h"

#include "isa/base/vectorized.h"

namespace warpline::arch {
namespace {

using WaveRow = std::array<u32, size_t{2} * kWarpLanes>;

struct alignas(64) LaneRows {
  WaveRow numbers, words;
  u32 to_blocks;  // a shift
  isa::Space space;
  u8 row;
};

// Field by field: a copy of a whole Piece would have to wait until all of them have been stored.
void fill(Piece& segment, const LaneRows& rows, u64 lanes, u32 number, WordMask words, u32 sectors, u32 bank) {
  segment.lanes = lanes;
  segment.block = number;
  segment.words = words;
  segment.sectors = sectors;
  segment.row = rows.row;
  segment.space = rows.space;
  segment.tag_bank = bank;
}

// The segment of the lowest of `lanes`, compared with all the others at once.
void find_leaders_segment(const LaneRows& rows, u64 lanes, Piece& segment) {
  const u32 number = rows.numbers[std::countr_zero(lanes)];
  u64 members = 0;
  WordMask words = 0;
  for (size_t first = 0; first < rows.numbers.size() && lanes >> first; first += kWarpLanes) {
    const auto candidates = static_cast<LaneMask>(lanes >> first);
    LaneMask matches = 0;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      const u32 match = kLaneBit[lane] & candidates & all_if(rows.numbers[first + lane] == number);
      matches |= match;
      words |= rows.words[first + lane] & all_if(match != 0);
    }
    members |= u64{matches} << first;
  }
  fill(segment, rows, members, number, words, sectors_of_words(words), tag_bank_of(number >> rows.to_blocks));
}

// Lane by lane, through a hash table. Returns the end of the segments.
Piece* add_scattered(const LaneRows& rows, u64 lanes, Piece* const segments) {
  WaveRow places, sectors, banks;
  for (size_t first = 0; first < rows.numbers.size() && lanes >> first; first += kWarpLanes) {
    for (size_t lane = first; lane < first + kWarpLanes; ++lane) {
      places[lane] = rows.numbers[lane] * 0x9E3779B9 >> 23;
      sectors[lane] = sectors_of_words<u32>(rows.words[lane]);
      banks[lane] = tag_bank_of(rows.numbers[lane] >> rows.to_blocks);
    }
  }
  std::array<u8, 512 + size_t{2} * kWarpLanes> table;  // one more than an index
  for (u8& entry : table) entry = 0;
  Piece* end = segments;
  u8 count = 0;
  for (const size_t lane : Bits(lanes)) {
    const u32 number = rows.numbers[lane];
    u8* place = &table[places[lane]];
    while (*place && segments[*place - 1].block != number) ++place;
    if (*place) {
      Piece& segment = segments[*place - 1];
      segment.lanes |= u64{1} << lane;
      segment.words |= rows.words[lane];
      segment.sectors |= sectors[lane];
      continue;
    }
    *place = ++count;
    fill(*end++, rows, u64{1} << lane, number, rows.words[lane], sectors[lane], banks[lane]);
  }
  return end;
}

u32 sort_lanes(const LaneAddresses& in, u32 group_lanes, u32 segment_shift, Piece* segments) {
  constexpr int kWorthAVector = 3;
  const auto words_of_lane = static_cast<u32>(low_bits((in.bytes + 3) / 4));
  LaneRows rows;
  rows.to_blocks = std::countr_zero(kMaxLineBytes) - segment_shift;
  rows.space = in.space;
  rows.row = in.row;
  for (size_t warp = 0; warp < 2 && in.lanes >> kWarpLanes * warp; ++warp) {
    const u64* address = in.of_warp[warp] ? in.of_warp[warp] : in.of_warp[1 - warp];
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      rows.numbers[warp * kWarpLanes + lane] = address[lane] >> segment_shift;
      rows.words[warp * kWarpLanes + lane] = words_of_lane << (static_cast<u32>(address[lane]) / 4 % 32);
    }
  }
  Piece* end = segments;
  for (u64 group = low_bits(group_lanes), rest = in.lanes; rest; rest &= ~group, group <<= group_lanes % 64) {
    u64 left = rest & group;
    for (bool is_dense = true; left && is_dense; ++end) {
      find_leaders_segment(rows, left, *end);
      left &= ~end->lanes;
      is_dense = std::popcount(end->lanes) >= kWorthAVector;
    }
    if (left) end = add_scattered(rows, left, end);
  }
  return end - segments;
}

}  // namespace

u32 find_segments(const LaneAddresses& addresses, u32 group_lanes, u32 segment_shift, Piece* segments) {
  return vectorized<sort_lanes>(addresses, group_lanes, segment_shift, segments);
}

}  // namespace warpline::arch
