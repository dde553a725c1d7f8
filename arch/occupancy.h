// How many blocks fit on a core, and how the array that the L1 and shared memory may have in common is split.
#pragma once

#include <optional>

#include "arch/config.h"

namespace warpline::arch {

struct BlockNeeds {
  u32 threads = 0;
  u32 registers_per_thread = 0;
  u32 shared_bytes = 0;  // static and dynamic
  std::optional<u32> carveout_kib;
};

struct Occupancy {
  u32 blocks_per_core = 0;
  u32 warps_per_core = 0;
  std::string_view limiter;  // "warps", "blocks", "registers" or "shared memory"
  u32 shared_kib = 0, l1_kib = 0;
  u32 block_registers = 0, block_shared_bytes = 0;  // that one block is given
};

// Throws an InputError if not even one block fits.
Occupancy occupancy_of(const GpuConfig& config, const BlockNeeds& needs);

}  // namespace warpline::arch
