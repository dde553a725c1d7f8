#include "arch/config.h"

#include <numeric>

namespace warpline::arch {

double GpuConfig::cores_sharing(Level level) const {
  if (level >= Level::L2) return cores;
  return level >= Level::ClusterConstant ? static_cast<double>(cores) / clusters : cache(level).shared_by;
}

u32 GpuConfig::cores_per_group() const {
  u32 group = 1;
  for (const Level level : {Level::L1, Level::Texture, Level::Constant, Level::Instruction}) {
    if (cache(level).size_kib) group = std::lcm(group, cache(level).shared_by);
  }
  return group;
}

isa::Target GpuConfig::target() const {
  isa::Target target{.max_registers = registers.max_per_thread,
                     .registers_per_core = registers.count,
                     .free_registers = registers.count / (core.max_warps * kWarpLanes),
                     .register_banks = registers.banks,
                     .has_uniform_path = core.uniform_path,
                     .uniform_loads = core.scalar_loads,
                     .independent_threads = core.independent_threads};
  // The latencies of memory stay the compiler's own guess, so that a study of a cache does not change the program.
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) target.latency[pipe] = pipes[pipe].latency;
  return target;
}

}  // namespace warpline::arch
