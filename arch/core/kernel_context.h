// A launch as the cores see it. Each wave knows its own, so nothing in a core depends on there being only one.
#pragma once

#include "arch/core/decoded_instruction.h"
#include "arch/occupancy.h"

namespace warpline::arch {

class KernelContext {
 public:
  struct Layout {
    u64 code_address = 0, local_address = 0;
    u32 local_warps_per_core = 0;  // that local memory has room for
  };

  KernelContext(const GpuConfig& config, const isa::Launch& of_launch, u16 launch_number,
                const Occupancy& with_occupancy, const Layout& in_memory)
      : launch(of_launch),
        number(launch_number),
        occupancy(with_occupancy),
        layout(in_memory),
        has_special_buffers(launch.memory->has_special_buffers()),
        waves_per_block(divide_up(launch.warps_per_block(), config.core.warps_per_wave)),
        code(decode(config, launch, layout.code_address)) {}

  // Local memory is interleaved: a segment holds the same word of all 32 lanes.
  static u64 local_bytes_per_warp(const isa::Program& program) { return round_up(program.local_bytes, 4) * kWarpLanes; }
  static u64 local_offset(u32 lane, u64 byte) { return byte / 4 * kSegmentBytes + u64{4} * lane + byte % 4; }
  u64 local_base(u64 core, u32 warp_slot) const {
    return layout.local_address +
           (core * layout.local_warps_per_core + warp_slot) * local_bytes_per_warp(*launch.program);
  }

  const isa::Launch& launch;
  const u16 number;
  const Occupancy occupancy;
  const Layout layout;
  const bool has_special_buffers;
  const u32 waves_per_block;
  const std::vector<DecodedInstruction> code;
};

}  // namespace warpline::arch
