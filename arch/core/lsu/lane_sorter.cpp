#include "arch/core/lsu/lane_sorter.h"

#include "isa/base/vectorized.h"

namespace warpline::arch {
namespace {

using WaveRow = std::array<u32, size_t{2} * kWarpLanes>;

struct alignas(64) LaneRows {
  WaveRow numbers, words;
  u32 to_segments;  // a shift
  isa::Space space;
  u8 row;
};

// Field by field: a copy of a whole CoalescedRequest would have to wait until all of them have been stored.
void fill(CoalescedRequest& request, const LaneRows& rows, u64 lanes, u32 number, WordMask words, u32 sectors,
          u32 bank) {
  request.lanes = lanes;
  request.segment = number;
  request.words = words;
  request.sectors = sectors;
  request.row = rows.row;
  request.space = rows.space;
  request.tag_bank = bank;
}

// The request of the lowest of `lanes`, compared with all the others at once.
void find_leaders_request(const LaneRows& rows, u64 lanes, CoalescedRequest& request) {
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
  fill(request, rows, members, number, words, sectors_of_words(words), tag_bank_of(number >> rows.to_segments));
}

// Lane by lane, through a hash table. Returns the end of the requests.
CoalescedRequest* add_scattered(const LaneRows& rows, u64 lanes, CoalescedRequest* const requests) {
  WaveRow places, sectors, banks;
  for (size_t first = 0; first < rows.numbers.size() && lanes >> first; first += kWarpLanes) {
    for (size_t lane = first; lane < first + kWarpLanes; ++lane) {
      places[lane] = rows.numbers[lane] * 0x9E3779B9 >> 23;
      sectors[lane] = sectors_of_words<u32>(rows.words[lane]);
      banks[lane] = tag_bank_of(rows.numbers[lane] >> rows.to_segments);
    }
  }
  std::array<u8, 512 + size_t{2} * kWarpLanes> table;  // one more than an index
  for (u8& entry : table) entry = 0;
  CoalescedRequest* end = requests;
  u8 count = 0;
  for (const size_t lane : Bits(lanes)) {
    const u32 number = rows.numbers[lane];
    u8* place = &table[places[lane]];
    while (*place && requests[*place - 1].segment != number) ++place;
    if (*place) {
      CoalescedRequest& request = requests[*place - 1];
      request.lanes |= u64{1} << lane;
      request.words |= rows.words[lane];
      request.sectors |= sectors[lane];
      continue;
    }
    *place = ++count;
    fill(*end++, rows, u64{1} << lane, number, rows.words[lane], sectors[lane], banks[lane]);
  }
  return end;
}

u32 sort_into_requests(const LaneAddresses& in, u32 group_lanes, u32 span_shift, CoalescedRequest* requests) {
  constexpr int kWorthAVector = 3;
  const auto words_of_lane = static_cast<u32>(low_bits((in.bytes + 3) / 4));
  LaneRows rows;
  rows.to_segments = std::countr_zero(kSegmentBytes) - span_shift;
  rows.space = in.space;
  rows.row = in.row;
  for (size_t warp = 0; warp < 2 && in.lanes >> kWarpLanes * warp; ++warp) {
    const u64* address = in.of_warp[warp] ? in.of_warp[warp] : in.of_warp[1 - warp];
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      rows.numbers[warp * kWarpLanes + lane] = address[lane] >> span_shift;
      rows.words[warp * kWarpLanes + lane] = words_of_lane << (static_cast<u32>(address[lane]) / 4 % 32);
    }
  }
  CoalescedRequest* end = requests;
  for (u64 group = low_bits(group_lanes), rest = in.lanes; rest; rest &= ~group, group <<= group_lanes % 64) {
    u64 left = rest & group;
    for (bool is_dense = true; left && is_dense; ++end) {
      find_leaders_request(rows, left, *end);
      left &= ~end->lanes;
      is_dense = std::popcount(end->lanes) >= kWorthAVector;
    }
    if (left) end = add_scattered(rows, left, end);
  }
  return end - requests;
}

}  // namespace

u32 sort_lanes(const LaneAddresses& addresses, u32 group_lanes, u32 span_shift, CoalescedRequest* requests) {
  return vectorized<sort_into_requests>(addresses, group_lanes, span_shift, requests);
}

}  // namespace warpline::arch
