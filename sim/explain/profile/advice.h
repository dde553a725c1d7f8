// What a profile suggests changing, in sentences with the numbers that say so.
#pragma once

#include "sim/explain/profile/profile.h"

namespace warpline::explain {

// How busy a part of the GPU was, from 0 to 1, over the time that the kernels ran.
struct Utilisation {
  std::string_view part;
  double share = 0;
};

// The busiest first.
std::vector<Utilisation> utilisation_of(const Totals& totals, const arch::GpuConfig& config);
double dram_bytes_per_cycle(const arch::GpuConfig& config);

struct Advice {
  std::string title, text;
  u32 line = 0;  // of the PTX, if it is about one
};

// The first says what limits the kernel.
std::vector<Advice> advise(const KernelProfile& kernel, const arch::GpuConfig& config);

// "4 blocks of 8 warps on each core, 50.0% of its 64 warps; limited by registers (64 for each thread)"
std::string occupancy_text(const KernelProfile& kernel, const arch::GpuConfig& config);

}  // namespace warpline::explain
