// Whether a GPU has the units that a launch needs, timed or not.
#pragma once

#include "arch/config.h"

namespace warpline::arch {

// Throws InputError, naming the first instruction that needs a unit which the GPU lacks.
void check_units(const GpuConfig& config, const isa::Program& program);
// The most blocks that a thread block cluster can have; 0 if the GPU has no clusters.
u32 largest_cluster(const GpuConfig& config);

}  // namespace warpline::arch
