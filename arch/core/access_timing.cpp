#include "arch/core/access_timing.h"

#include <utility>

#include "isa/base/vectorized.h"

namespace warpline::arch {
namespace {

u32 count_distinct_addresses(const isa::Access& access) {
  Row offsets;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) offsets[lane] = access.address[lane];
  u32 count = 0;
  for (LaneMask left = access.active; left; ++count) {
    const u32 leader = offsets[std::countr_zero(left)];
    LaneMask same = 0;
    for (u32 lane = 0; lane < kWarpLanes; ++lane) same |= kLaneBit[lane] & all_if(offsets[lane] == leader);
    left &= ~same;
  }
  return count;
}

Census count_pieces(std::span<const Piece> pieces, u32 tag_banks) {
  std::array<u16, 32> lookups{};
  Row depths{};
  u32 sectors = 0, words = 0;
  for (const Piece& piece : pieces) {
    sectors += count_sectors(piece.sectors);
    words += std::popcount(piece.words);
    ++lookups[piece.tag_bank & (tag_banks - 1)];
    for (u32 word = 0; word < kWarpLanes; ++word) depths[word] += (piece.words & kLaneBit[word]) != 0;
  }
  u16 most_lookups = 1;
  u32 deepest = 0;
  for (const u16 count : lookups) most_lookups = std::max(most_lookups, count);
  for (const u32 depth : depths) deepest = std::max(deepest, depth);
  return {static_cast<u32>(pieces.size()), sectors, words, most_lookups, deepest};
}

u32 count_warps(const WaveAccess& access) { return (access.warps[0] != nullptr) + (access.warps[1] != nullptr); }

}  // namespace

AccessTiming::AccessTiming(const GpuConfig& config, isa::Unit unit, SharedMemory& shared)
    : config_(config),
      unit_(unit),
      tag_banks_(config.load_store.tag_banks),
      banks_are_words_(config.shared.banks == 32 && config.shared.bank_bytes == 4 && config.core.warps_per_wave == 1 &&
                       config.load_store.coalescing == "sector" && config.shared.bank_rule == "paired"),
      shared_(shared),
      instruction_cost_(Throughput::cost_of(config.load_store.instruction_cycles)),
      word_cost_(Throughput::cost_of(sizeof(Row) / config.load_store.return_bytes_per_cycle)),
      texture_cost_(Throughput::cost_of(kWarpLanes / config.load_store.texture_lanes)) {}

Census AccessTiming::take_census(std::span<const Piece> pieces) const {
  if (pieces.size() != 1) return vectorized<count_pieces>(pieces, tag_banks_);
  return {1, count_sectors(pieces[0].sectors), static_cast<u32>(std::popcount(pieces[0].words)), 1, 1};
}

u32 AccessTiming::occupy(const WaveAccess& access, const Census& census, Cycle now) {
  if (unit_ == isa::Unit::Memory) return occupy_load_store(access, census, now);
  return unit_ == isa::Unit::Texture ? occupy_texture(access, census, now) : occupy_constant(access, census, now);
}

// Tags and data are pipelined, so an instruction takes as long as the slower of the two.
u32 AccessTiming::occupy_load_store(const WaveAccess& access, const Census& census, Cycle now) {
  const u32 passes = config_.load_store.banked_data ? count_data_passes(access, census) : 0;
  const u32 tag_cycles = census.tag_cycles;
  const Throughput::Cost data_cost =
      std::max(passes * Throughput::kOneCycle, word_cost_ * count_warps(access) * access.any_warp().words());
  const Cycle start = config_.shared.unified_with_l1 ? shared_.banks().reserve(now, data_cost) : now;
  pipe_.reserve(now, std::max({instruction_cost_, data_cost, tag_cycles * Throughput::kOneCycle}));
  const u32 replays = passes ? (passes - 1) * (1 + config_.shared.replay_latency) : 0;
  return (start - now) + config_.load_store.latency + std::max(tag_cycles - 1, replays);
}

u32 AccessTiming::count_data_passes(const WaveAccess& access, const Census& census) const {
  const isa::Instruction& in = *access.in;
  // With a bank for each word of a line, the coalescer has found the conflicts already.
  if (banks_are_words_ && in.bytes <= 4 && in.space == isa::Space::Global) {
    return access.any_warp().is_run ? 1 : census.deepest_word;
  }
  u32 passes = 0;
  for (const isa::Access* part : access.warps) {
    if (!part) continue;
    if (const LaneMask lanes = part->in(isa::Space::Global)) {
      passes += shared_.rule().passes({part->address, lanes, part->bytes, in.kind == isa::Kind::Load}).needed;
    }
    if (part->in(isa::Space::Local)) passes += part->words();
  }
  return passes;
}

u32 AccessTiming::occupy_texture(const WaveAccess& access, const Census& census, Cycle now) {
  u32 conflicts = 0;
  for (const isa::Access* part : access.warps) {
    if (part && part->texels && config_.load_store.banked_data && census.pieces >= 4) {
      conflicts += count_quad_conflicts(*part);
    }
  }
  const u32 cycles = std::max(census.tag_cycles, conflicts);
  pipe_.reserve(now, std::max(texture_cost_ * count_warps(access), cycles * Throughput::kOneCycle));
  return config_.load_store.texture_latency + cycles - 1;
}

u32 AccessTiming::occupy_constant(const WaveAccess& access, const Census& census, Cycle now) {
  u32 passes = 0;
  if (!access.warps[1] && access.in->bytes == 4 && access.in->space == isa::Space::Constant) {
    passes = census.words;
  } else {
    for (const isa::Access* part : access.warps) passes += part ? vectorized<count_distinct_addresses>(*part) : 0;
  }
  pipe_.reserve(now, Throughput::whole_cycles(instruction_cost_) * Throughput::kOneCycle * passes);
  return 1 + config_.load_store.constant_replay_latency * (passes - 1);
}

// The texture unit takes four lanes at a time. Returns the cycles of the quads whose lines meet in a bank of the tags
// or of the data.
u32 AccessTiming::count_quad_conflicts(const isa::Access& part) const {
  u32 cycles = 0;
  for (u32 quad = 0; quad < kWarpLanes; quad += 4) {
    std::array<u64, 4> lines{};
    std::array<u8, 32> tag_banks{}, data_banks{};
    u8 deepest = 0;
    for (const u32 i : Bits(part.texel_lanes[0] >> quad & 15)) {
      const u64 address = part.address[quad + i] + part.data[0][quad + i];
      if (std::ranges::count(lines, address / kMaxLineBytes)) continue;
      lines[i] = address / kMaxLineBytes;
      deepest =
          std::max({deepest, ++tag_banks[tag_bank_of(lines[i]) & (tag_banks_ - 1)], ++data_banks[address / 4 % 32]});
    }
    cycles += std::ranges::count(lines, 0) < 3 ? deepest : 0;
  }
  return cycles;
}

}  // namespace warpline::arch
