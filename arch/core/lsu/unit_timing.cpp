#include "arch/core/lsu/unit_timing.h"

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

u32 count_warps(const MemoryInstruction& instruction) {
  return (instruction.warps[0] != nullptr) + (instruction.warps[1] != nullptr);
}

}  // namespace

UnitTiming::UnitTiming(const GpuConfig& config, isa::Unit unit, Counters& counters,
                       sc_core::sc_port<SharedMemoryPort>& banks)
    : config_(config),
      unit_(unit),
      tag_banks_(config.load_store.tag_banks),
      banks_(banks),
      instruction_cost_(Throughput::cost_of(config.load_store.instruction_cycles)),
      word_cost_(Throughput::cost_of(sizeof(Row) / config.load_store.return_bytes_per_cycle)),
      texture_cost_(Throughput::cost_of(kWarpLanes / config.load_store.texture_lanes)),
      pipe_(counters[unit == isa::Unit::Memory    ? Busy::LoadStoreUnit
                     : unit == isa::Unit::Texture ? Busy::TextureUnit
                                                  : Busy::ConstantUnit]) {}

u32 UnitTiming::occupy(const MemoryInstruction& instruction, std::span<const CoalescedRequest> requests, Cycle now) {
  if (unit_ == isa::Unit::Memory) return occupy_load_store(instruction, count_tag_cycles(requests), now);
  return unit_ == isa::Unit::Texture ? occupy_texture(instruction, requests, now) : occupy_constant(instruction, now);
}

// Each bank of the tags looks up one line in a cycle.
u32 UnitTiming::count_tag_cycles(std::span<const CoalescedRequest> requests) const {
  std::array<u16, 32> lookups{};
  u16 most = 1;
  for (const CoalescedRequest& request : requests)
    most = std::max(most, ++lookups[request.tag_bank & (tag_banks_ - 1)]);
  return most;
}

// Tags and data are pipelined, so an instruction takes as long as the slower of the two.
u32 UnitTiming::occupy_load_store(const MemoryInstruction& instruction, u32 tag_cycles, Cycle now) {
  const u32 passes = config_.load_store.banked_data ? count_data_passes(instruction) : 0;
  const Throughput::Cost data_cost =
      std::max(passes * Throughput::kOneCycle, word_cost_ * count_warps(instruction) * instruction.any_warp().words());
  const Cycle start = config_.shared.unified_with_l1 ? banks_->occupy_banks(data_cost) : now;
  pipe_.reserve(now, std::max({instruction_cost_, data_cost, tag_cycles * Throughput::kOneCycle}));
  const u32 replays = passes ? (passes - 1) * (1 + config_.shared.replay_latency) : 0;
  return (start - now) + config_.load_store.latency + std::max(tag_cycles - 1, replays);
}

u32 UnitTiming::count_data_passes(const MemoryInstruction& instruction) const {
  const bool is_load = instruction.decoded->kind == isa::Kind::Load;
  u32 passes = 0;
  for (const isa::Access* access : instruction.warps) {
    if (!access) continue;
    if (const LaneMask lanes = access->in(isa::Space::Global)) {
      passes += banks_->passes_of({access->address, lanes, access->bytes, is_load}).needed;
    }
    if (access->in(isa::Space::Local)) passes += access->words();
  }
  return passes;
}

u32 UnitTiming::occupy_texture(const MemoryInstruction& instruction, std::span<const CoalescedRequest> requests,
                               Cycle now) {
  u32 conflicts = 0;
  for (const isa::Access* access : instruction.warps) {
    if (access && access->texels && config_.load_store.banked_data && requests.size() >= 4) {
      conflicts += count_quad_conflicts(*access);
    }
  }
  const u32 cycles = std::max(count_tag_cycles(requests), conflicts);
  pipe_.reserve(now, std::max(texture_cost_ * count_warps(instruction), cycles * Throughput::kOneCycle));
  return config_.load_store.texture_latency + cycles - 1;
}

// The constant cache reads one address at a time.
u32 UnitTiming::occupy_constant(const MemoryInstruction& instruction, Cycle now) {
  u32 passes = 0;
  for (const isa::Access* access : instruction.warps)
    passes += access ? vectorized<count_distinct_addresses>(*access) : 0;
  pipe_.reserve(now, Throughput::whole_cycles(instruction_cost_) * Throughput::kOneCycle * passes);
  return 1 + config_.load_store.constant_replay_latency * (passes - 1);
}

// The texture unit takes four lanes at a time. Returns the cycles of the quads whose lines meet in a bank of the tags
// or of the data.
u32 UnitTiming::count_quad_conflicts(const isa::Access& access) const {
  u32 cycles = 0;
  for (u32 quad = 0; quad < kWarpLanes; quad += 4) {
    std::array<u64, 4> lines{};
    std::array<u8, 32> tag_banks{}, data_banks{};
    u8 deepest = 0;
    for (const u32 i : Bits(access.texel_lanes()[0] >> quad & 15)) {
      const u64 address = access.address[quad + i] + access.data[0][quad + i];
      if (std::ranges::count(lines, address / kSegmentBytes)) continue;
      lines[i] = address / kSegmentBytes;
      deepest =
          std::max({deepest, ++tag_banks[tag_bank_of(lines[i]) & (tag_banks_ - 1)], ++data_banks[address / 4 % 32]});
    }
    cycles += std::ranges::count(lines, 0) < 3 ? deepest : 0;
  }
  return cycles;
}

}  // namespace warpline::arch
