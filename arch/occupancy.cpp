#include "arch/occupancy.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"

namespace warpline::arch {
namespace {

u32 registers_of_a_wave(const GpuConfig& config, const BlockNeeds& needs) {
  const u32 lanes = config.core.warps_per_wave * kWarpLanes;
  return round_up(u64{std::max(1U, needs.registers_per_thread)} * lanes, config.registers.allocation_unit);
}

// Each scheduler's part of the register file holds whole waves.
u32 blocks_by_registers(const GpuConfig& config, const BlockNeeds& needs, u32 waves) {
  const u32 schedulers = config.core.schedulers;
  return config.registers.count / schedulers / registers_of_a_wave(config, needs) * schedulers / waves;
}

// The smallest choice that honours the hint or, without one, leaves shared memory no limit on occupancy.
u32 choose_shared_kib(const SharedMemoryConfig& shared, const BlockNeeds& needs, u64 block_bytes, u32 blocks) {
  u64 wanted = std::max(block_bytes * blocks, u64{shared.default_kib} << 10);
  if (needs.carveout_kib)
    wanted = std::max(u64{*needs.carveout_kib} << 10, needs.shared_bytes ? block_bytes : block_bytes * blocks);
  u32 chosen = std::ranges::max(shared.sizes_kib);
  for (const u32 kib : shared.sizes_kib) {
    if (u64{kib} << 10 >= wanted) chosen = std::min(chosen, kib);
  }
  return chosen;
}

}  // namespace

Occupancy occupancy_of(const GpuConfig& config, const BlockNeeds& needs) {
  const CoreConfig& core = config.core;
  const SharedMemoryConfig& shared = config.shared;
  const u32 most_threads = std::min(core.max_threads_per_block, core.max_warps * kWarpLanes);
  if (needs.threads == 0 || needs.threads > most_threads) {
    throw InputError(fmt::format("a block of {} threads does not fit {}, which allows 1 to {}", needs.threads,
                                 config.name, most_threads));
  }
  const u64 block_bytes = round_up(u64{needs.shared_bytes} + shared.reserved_per_block, shared.allocation_unit);
  const u64 all_bytes = u64{std::ranges::max(shared.sizes_kib)} << 10;
  if (block_bytes > all_bytes || needs.shared_bytes > u64{shared.max_per_block_kib} << 10) {
    throw InputError(fmt::format("a block with {} bytes of shared memory does not fit {}, which allows {}",
                                 needs.shared_bytes, config.name,
                                 std::min(all_bytes - shared.reserved_per_block, u64{shared.max_per_block_kib} << 10)));
  }

  const u32 waves = divide_up(needs.threads, core.warps_per_wave * kWarpLanes);
  Occupancy result{.blocks_per_core = core.max_warps / core.warps_per_wave / waves, .limiter = "warps"};
  const auto limit = [&](u64 blocks, std::string_view limiter) {
    if (blocks < result.blocks_per_core) result.blocks_per_core = blocks, result.limiter = limiter;
  };
  limit(core.max_blocks, "blocks");
  limit(blocks_by_registers(config, needs, waves), "registers");
  if (result.blocks_per_core == 0) {
    throw InputError(
        fmt::format("a block of {} threads with {} registers each does not fit {}, which has {} in a core; "
                    "use smaller blocks or set max_registers",
                    needs.threads, needs.registers_per_thread, config.name, config.registers.count));
  }
  result.shared_kib = choose_shared_kib(shared, needs, block_bytes, result.blocks_per_core);
  if (block_bytes) limit((u64{result.shared_kib} << 10) / block_bytes, "shared memory");
  result.l1_kib = config.l1.size_kib - (shared.unified_with_l1 ? result.shared_kib : 0);
  result.l1_kib -= std::min(result.l1_kib, config.l1.reserved_kib);
  if (config.l1.capacity_kib) result.l1_kib = config.l1.capacity_kib;
  result.warps_per_core = result.blocks_per_core * divide_up(needs.threads, kWarpLanes);
  result.block_registers = waves * registers_of_a_wave(config, needs);
  result.block_shared_bytes = block_bytes;
  return result;
}

}  // namespace warpline::arch
