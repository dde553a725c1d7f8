#include "arch/units.h"

#include <fmt/format.h>

#include "arch/dispatch/cluster_placer.h"
#include "isa/base/errors.h"

namespace warpline::arch {
namespace {

std::string_view missing_unit(const GpuConfig& config, const isa::Instruction& in) {
  if (in.kind == isa::Kind::Bulk && config.tma.queue == 0) return "tensor memory accelerator (tma.queue)";
  if ((in.effects.accumulates_late || in.kind == isa::Kind::Registers) && !config.warpgroup.present)
    return "warpgroup instructions (warpgroup.present)";
  if (in.kind == isa::Kind::ClusterBarrier && config.block_clusters.max_blocks == 0)
    return "thread block clusters (block_clusters.max_blocks)";
  const bool needs_one =
      in.kind == isa::Kind::Bulk || in.kind == isa::Kind::ClusterBarrier || in.effects.accumulates_late;
  return needs_one && config.core.warps_per_wave > 1 ? "such unit for waves of two warps (core.warps_per_wave)" : "";
}

}  // namespace

void check_units(const GpuConfig& config, const isa::Program& program) {
  for (const isa::Instruction& in : program.code) {
    const std::string_view unit = missing_unit(config, in);
    if (unit.empty()) continue;
    throw InputError(
        fmt::format("{}: {} cannot run on {}, which has no {}; compile for an older architecture, such as sm_80",
                    program.describe_origin(in.origin), in.name, config.name, unit));
  }
}

u32 largest_cluster(const GpuConfig& config) {
  if (config.core.warps_per_wave > 1) return 0;
  return std::min(config.block_clusters.max_blocks, ClusterPlacer(config).largest());
}

}  // namespace warpline::arch
