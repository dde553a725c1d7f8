#include "arch/core/coalescer.h"

#include "arch/policies/coalescing.h"
#include "isa/base/vectorized.h"

namespace warpline::arch {
namespace {

using isa::Space;
using isa::Unit;

using Addresses = std::array<u64, kWarpLanes>;

void locate_constants(const isa::Launch& launch, const Addresses& from, Addresses& __restrict to) {
  const u64 of_parameters = launch.locate_constant(isa::kParameterBase) - isa::kParameterBase;
  const u64 of_constants = launch.locate_constant(0);
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    const auto address = static_cast<u32>(from[lane]);
    to[lane] = address + (address >= isa::kParameterBase ? of_parameters : of_constants);
  }
}

void locate_locals(u64 base, u64 row, const Addresses& from, Addresses& __restrict to) {
  for (u32 lane = 0; lane < kWarpLanes; ++lane) to[lane] = base + Job::local_offset(lane, from[lane] + 4 * row);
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

Coalescer::Coalescer(const GpuConfig& config, Unit unit, u32 core, std::pmr::memory_resource& memory)
    : pieces_(&memory), core_(core) {
  const u32 line_bytes = line_bytes_for(config, unit);
  const auto rule =
      Registry<Coalescing>::make(unit == Unit::Memory ? config.load_store.coalescing : "sector", {line_bytes});
  for (u32 sectors = 1; sectors < widened_.size(); ++sectors) {
    widened_[sectors] = rule->widen(sectors);
    widens_ |= widened_[sectors] != sectors;
  }
  for (u32 size = 0; size < rules_.size(); ++size) {
    rules_[size].group_lanes = std::min(rule->group_lanes(1 << size), 64U);
    rules_[size].segment_shift = std::countr_zero(std::clamp(rule->segment_bytes(1 << size), kSectorBytes, line_bytes));
  }
}

std::span<Piece> Coalescer::split(const WaveAccess& access, const Job& job) {
  const isa::Access& part = access.any_warp();
  const Rule for_words = rules_[2];
  count_ = 0;
  if (part.texels) {
    for (u32 row = 0; row < part.texels; ++row) split_texels(access, row);
  } else if (!access.warps[1] && part.is_run && part.in(Space::Global) && for_words.group_lanes >= kWarpLanes &&
             1 << for_words.segment_shift == kMaxLineBytes) {
    split_run(part.address[0], access.operation() == Operation::Read);
  } else {
    const auto has = [&](Space space) { return part.in(space) || (access.warps[1] && access.warps[1]->in(space)); };
    if (has(Space::Global)) split_space(access, job, Space::Global, 0);
    if (has(Space::Constant)) split_space(access, job, Space::Constant, 0);
    for (u32 row = 0; has(Space::Local) && row < part.words(); ++row) split_space(access, job, Space::Local, row);
  }
  return {pieces_.data(), count_};
}

Piece Coalescer::recover(const WaveAccess& access, u16 note) const {
  const u32 first = note & 255, first_word = note >> 8, bytes = access.run_row ? 4 : access.any_warp().bytes;
  const Rule rule = rules_[std::countr_zero(bytes)];
  // A run may have given up its addresses.
  const auto address_of = [&](u32 lane) -> u64 {
    return access.run_row ? 4 * (first_word + lane - first)
                          : access.warps[lane / kWarpLanes]->address[lane % kWarpLanes];
  };
  const auto lanes_of = [](const isa::Access* part) { return part ? part->active : 0; };
  const u64 active = access.run_row ? kAllLanes : join_words(lanes_of(access.warps[0]), lanes_of(access.warps[1]));
  Piece piece{.space = Space::Global};
  for (const u32 lane : Bits(active & ~low_bits(first) & low_bits(round_up(first + 1, rule.group_lanes)))) {
    if (address_of(lane) >> rule.segment_shift != address_of(first) >> rule.segment_shift) continue;
    piece.lanes |= u64{1} << lane;
    piece.words |= low_bits(divide_up(bytes, 4)) << address_of(lane) % kMaxLineBytes / 4;
  }
  return piece;
}

Piece* Coalescer::make_room() {
  if (pieces_.size() < count_ + 2 * kWarpLanes) pieces_.resize(count_ + 2 * kWarpLanes);
  return &pieces_[count_];
}

void Coalescer::split_run(u64 address, bool is_read) {
  Piece* piece = make_room();
  const auto add = [&](u64 block, u64 lanes, WordMask words) {
    const SectorMask touched = sectors_of_words(words);
    piece[count_++] = {lanes,
                       static_cast<u32>(block),
                       words,
                       is_read ? widened_[touched] : touched,
                       0,
                       Space::Global,
                       static_cast<u8>(tag_bank_of(block))};
  };
  const u32 skipped = address % kMaxLineBytes / 4;
  add(address / kMaxLineBytes, kAllLanes >> skipped, ~0U << skipped);
  if (skipped) add(address / kMaxLineBytes + 1, ~(kAllLanes >> skipped), low_bits(skipped));
}

void Coalescer::split_space(const WaveAccess& access, const Job& job, Space space, u8 row) {
  std::array<Addresses, 2> located;
  const u32 bytes = access.any_warp().bytes;
  LaneAddresses addresses{.bytes = space == Space::Local ? std::min(bytes, 4U) : bytes, .space = space, .row = row};
  for (u32 warp = 0; warp < 2; ++warp) {
    const isa::Access* part = access.warps[warp];
    if (!part || !part->in(space)) continue;
    addresses.lanes |= u64{part->in(space)} << kWarpLanes * warp;
    addresses.of_warp[warp] = space == Space::Global ? part->address.data() : located[warp].data();
    if (space == Space::Constant) vectorized<locate_constants>(job.launch, part->address, located[warp]);
    if (space == Space::Local)
      vectorized<locate_locals>(job.local_base(core_, access.slots[warp]), row, part->address, located[warp]);
  }
  coalesce(addresses, access.operation() == Operation::Read);
}

void Coalescer::split_texels(const WaveAccess& access, u8 row) {
  std::array<Addresses, 2> located;
  LaneAddresses addresses{.bytes = access.any_warp().bytes, .row = row};
  for (u32 warp = 0; warp < 2; ++warp) {
    const isa::Access* part = access.warps[warp];
    if (!part) continue;
    addresses.lanes |= u64{part->texel_lanes[row]} << kWarpLanes * warp;
    addresses.of_warp[warp] = located[warp].data();
    for (u32 lane = 0; lane < kWarpLanes; ++lane) located[warp][lane] = part->address[lane] + part->data[row][lane];
  }
  coalesce(addresses, true);
}

std::span<const Piece> Coalescer::coalesce(const LaneAddresses& addresses, bool is_read) {
  const auto [group_lanes, shift] = rules_[std::countr_zero(addresses.bytes)];
  Piece* fresh = make_room();
  const u32 count = find_segments(addresses, group_lanes, shift, fresh);
  const u32 to_blocks = std::countr_zero(kMaxLineBytes) - shift;
  if (to_blocks || (is_read && widens_)) {
    for (Piece& piece : std::span(fresh, count)) {
      piece.block >>= to_blocks;
      if (is_read) piece.sectors = widened_[piece.sectors];
    }
  }
  return {pieces_.data(), count_ += count};
}

}  // namespace warpline::arch
