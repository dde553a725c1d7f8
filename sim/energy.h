// The energy of launches, and how reports give it.
#pragma once

#include "arch/energy.h"
#include "sim/device.h"

namespace warpline {

// The sum over those that have cycles. None if there are none, or if the GPU has no figures.
std::optional<arch::Energy> energy_of(const GpuDescription& gpu, std::span<const LaunchResult> launches);

// "4.47 mJ"
std::string joules_text(double joules);
// "41% dram, 22% clock, 9% l2_read": the units that take most.
std::string chief_units_text(const arch::Energy& energy);

}  // namespace warpline
