// What stands out in a profile, in sentences with the numbers that say so.
#pragma once

#include "sim/explain/profile/resources.h"
#include "sim/residency.h"

namespace warpline::explain {

double dram_bytes_per_cycle(const arch::GpuConfig& config);

struct Advice {
  std::string title, text;
  u32 line = 0;  // of the PTX, if it is about one
};

// "PTX line 12 (file.cu:3)"
std::string place_of(const KernelProfile& kernel, const ProfiledLine& line);

// The first says what limits the kernel. None claims a gain: see compare/trials.h for that.
std::vector<Advice> advise(const KernelProfile& kernel, const arch::GpuConfig& config);

Residency residency_of(const KernelProfile& kernel, const arch::GpuConfig& config);
// "4 blocks of 8 warps on each core, 50.0% of its 64 warps; limited by registers (64 for each thread)"
std::string occupancy_text(const KernelProfile& kernel, const arch::GpuConfig& config);

}  // namespace warpline::explain
