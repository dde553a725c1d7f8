#include "arch/core/coalescer.h"

namespace warpline::arch {
namespace {

using isa::Space;
using isa::Unit;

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

// A bit for each byte of `words` that is not zero.
SectorMask sectors_of_words(u32 words) {
  const u32 high_bits = (((words & 0x7F7F7F7F) + 0x7F7F7F7F) | words) & 0x80808080;
  return high_bits * 0x00204081 >> 28;
}

ByteMask bytes_of_lanes(const LaneAddresses& addresses, u64 lanes) {
  ByteMask bytes = 0;
  for (const u32 lane : Bits(lanes)) {
    const u64 address = addresses.of_warp[lane / kWarpLanes][lane % kWarpLanes];
    bytes |= ByteMask{low_bits(addresses.bytes)} << address % kMaxLineBytes;
  }
  return bytes;
}

// That of the first cache on the unit's way.
u32 line_bytes_for(const GpuConfig& config, Unit unit) {
  const std::array way = unit == Unit::Constant  ? std::array{Level::Constant, Level::ClusterConstant, Level::Mid}
                         : unit == Unit::Texture ? std::array{Level::Texture, Level::L1, Level::Mid}
                                                 : std::array{Level::L1, Level::Mid, Level::L2};
  for (const Level level : way) {
    if (config.cache(level).size_kib) return config.cache(level).line_bytes;
  }
  return config.l2.line_bytes;
}

}  // namespace

Coalescer::Coalescer(const GpuConfig& config, Unit unit, u32 core)
    : unit_(unit),
      core_(core),
      line_bytes_(line_bytes_for(config, unit)),
      rule_(Registry<Coalescing>::make(unit == Unit::Memory ? config.load_store.coalescing : "sector", {line_bytes_})) {
  for (u32 sectors = 1; sectors < widened_.size(); ++sectors) widened_[sectors] = rule_->widen(sectors);
}

void Coalescer::split(const WaveAccess& access, const isa::Launch& launch, std::vector<Piece>& pieces) const {
  const Client client = unit_ == Unit::Constant ? Client::Constant : Client::Global;
  Piece like{{0, 0, access.operation(), client, core_, access.in->origin}};
  if (const u8 texels = access.any_warp().texels) {
    like.client = Client::Texture;
    for (; like.row < texels; ++like.row) split_texels(access, like, pieces);
    return;
  }
  split_space(access, launch, like, pieces);
  if (access.in->space == Space::Global) return;
  like.space = Space::Constant;
  split_space(access, launch, like, pieces);
  like.space = Space::Local;
  like.client = Client::Local;
  for (const u8 words = access.any_warp().words(); like.row < words; ++like.row)
    split_space(access, launch, like, pieces);
}

void Coalescer::split_space(const WaveAccess& access, const isa::Launch& launch, Piece like,
                            std::vector<Piece>& pieces) const {
  std::array<std::array<u64, kWarpLanes>, 2> located;
  const u32 bytes = access.any_warp().bytes;
  LaneAddresses addresses{.bytes = like.space == Space::Local ? std::min(bytes, 4U) : bytes};
  for (u32 warp = 0; warp < 2; ++warp) {
    const isa::Access* part = access.warps[warp];
    if (!part || !part->in(like.space)) continue;
    addresses.lanes |= u64{part->in(like.space)} << kWarpLanes * warp;
    addresses.of_warp[warp] = like.space == Space::Global ? part->address.data() : located[warp].data();
    for (u32 lane = 0; lane < kWarpLanes && like.space == Space::Constant; ++lane) {
      located[warp][lane] = launch.locate_constant(part->address[lane]);
    }
    for (u32 lane = 0; lane < kWarpLanes && like.space == Space::Local; ++lane) {
      located[warp][lane] = access.local_base[warp] + Job::local_offset(lane, part->address[lane] + u64{4} * like.row);
    }
  }
  coalesce(addresses, like, pieces);
}

void Coalescer::split_texels(const WaveAccess& access, const Piece& like, std::vector<Piece>& pieces) const {
  std::array<std::array<u64, kWarpLanes>, 2> located;
  LaneAddresses addresses{.bytes = access.any_warp().bytes};
  for (u32 warp = 0; warp < 2; ++warp) {
    const isa::Access* part = access.warps[warp];
    if (!part) continue;
    addresses.lanes |= u64{part->texel_lanes[like.row]} << kWarpLanes * warp;
    addresses.of_warp[warp] = located[warp].data();
    for (u32 lane = 0; lane < kWarpLanes; ++lane)
      located[warp][lane] = part->address[lane] + part->data[like.row][lane];
  }
  coalesce(addresses, like, pieces);
}

void Coalescer::coalesce(const LaneAddresses& addresses, const Piece& like, std::vector<Piece>& pieces) const {
  if (!addresses.lanes) return;
  const u32 shift = std::countr_zero(std::clamp(rule_->segment_bytes(addresses.bytes), kSectorBytes, line_bytes_));
  Segments segments;
  const u32 count = find_segments(addresses, rule_->group_lanes(addresses.bytes), shift, segments);
  for (const Segment& segment : std::span(segments.data(), count)) {
    Piece& piece = pieces.emplace_back(like);
    const SectorMask touched = sectors_of_words(segment.words);
    piece.address = u64{segment.number} << shift & ~u64{kMaxLineBytes - 1};
    piece.sectors = like.operation == Operation::Read ? widened_[touched] : touched;
    piece.words = segment.words;
    piece.lanes = segment.lanes;
    piece.bytes = addresses.bytes >= 4 ? bytes_of_words(segment.words) : bytes_of_lanes(addresses, segment.lanes);
  }
}

}  // namespace warpline::arch
