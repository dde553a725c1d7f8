#include "arch/core/coalescer.h"

#include "isa/base/vectorized.h"

namespace warpline::arch {
namespace {

// For each set of a sector's eight words, their bytes.
constexpr std::array<u32, 256> kBytesOfWords = [] {
  std::array<u32, 256> table{};
  for (u32 words = 0; words < table.size(); ++words) {
    for (const u32 word : Bits(words)) table[words] |= 15U << 4 * word;
  }
  return table;
}();

ByteMask bytes_of_words(u32 words) {
  const auto half = [](u32 sixteen) {
    return join_words(kBytesOfWords[sixteen & 255], kBytesOfWords[sixteen >> 8 & 255]);
  };
  return ByteMask{half(words >> 16)} << 64 | half(words);
}

// The lowest lane that is left takes along every lane of its group that lies in the same segment.
void split_into_segments(const LaneAddresses& in, u32 group_lanes, u32 segment_shift, Piece like,
                         std::vector<Piece>& pieces) {
  const u32 warps = in.lanes >> kWarpLanes ? 2 : 1;
  const auto words_of_lane = static_cast<u32>(low_bits((in.bytes + 3) / 4));
  std::array<Row, 2> segments, words;
  for (u32 warp = 0; warp < warps; ++warp) {
    const u64* address = in.of_warp[warp] ? in.of_warp[warp] : in.of_warp[1 - warp];
    for (u32 lane = 0; lane < kWarpLanes; ++lane) segments[warp][lane] = address[lane] >> segment_shift;
    for (u32 lane = 0; lane < kWarpLanes; ++lane)
      words[warp][lane] = words_of_lane << (static_cast<u32>(address[lane]) / 4 % 32);
  }
  for (u64 left = in.lanes; left; left &= ~like.lanes) {
    const u32 leader = std::countr_zero(left), segment = segments[leader / kWarpLanes][leader % kWarpLanes];
    const u64 group = left & low_bits(group_lanes) << (leader & ~(group_lanes - 1));
    u32 touched = 0;
    like.lanes = 0;
    for (u32 warp = 0; warp < warps; ++warp) {
      const auto candidates = static_cast<LaneMask>(group >> kWarpLanes * warp);
      LaneMask matches = 0;
      for (u32 lane = 0; lane < kWarpLanes; ++lane) {
        const u32 match = kLaneBit[lane] & candidates & all_if(segments[warp][lane] == segment);
        matches |= match;
        touched |= words[warp][lane] & all_if(match != 0);
      }
      like.lanes |= u64{matches} << kWarpLanes * warp;
    }
    like.address = u64{segment} << segment_shift & ~u64{kMaxLineBytes - 1};
    like.bytes = in.bytes >= 4 ? bytes_of_words(touched) : 0;
    for (const u32 lane : Bits(in.bytes >= 4 ? 0 : like.lanes)) {
      like.bytes |= ByteMask{low_bits(in.bytes)} << in.of_warp[lane / kWarpLanes][lane % kWarpLanes] % kMaxLineBytes;
    }
    like.sectors = sectors_touched(like.bytes);
    pieces.push_back(like);
  }
}

}  // namespace

void Coalescer::coalesce(const LaneAddresses& addresses, bool is_read, Piece like, std::vector<Piece>& pieces) const {
  if (!addresses.lanes) return;
  const size_t first = pieces.size();
  const u32 segment_bytes = std::clamp(rule_->segment_bytes(addresses.bytes), kSectorBytes, line_bytes_);
  vectorized<split_into_segments>(addresses, rule_->group_lanes(addresses.bytes), std::countr_zero(segment_bytes), like,
                                  pieces);
  for (size_t i = first; i < pieces.size() && is_read; ++i) pieces[i].sectors = rule_->widen(pieces[i].sectors);
}

}  // namespace warpline::arch
