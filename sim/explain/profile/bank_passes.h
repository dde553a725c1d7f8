// Which lanes of a shared-memory access are served in which pass.
#pragma once

#include <vector>

#include "arch/config.h"
#include "isa/exec/access.h"

namespace warpline::explain {

struct BankPass {
  std::vector<std::pair<u32, u32>> lanes;  // numbered in the wave, with their addresses
  bool is_repeat = false;                  // only a conflict made it necessary
};

// For one warp, whose first lane is `first_lane` of its wave.
std::vector<BankPass> bank_passes(const arch::GpuConfig& config, const isa::Instruction& in, const isa::Access& access,
                                  u32 first_lane);

}  // namespace warpline::explain
