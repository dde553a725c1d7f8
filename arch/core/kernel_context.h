// A launch as the cores see it. Each wave knows its own, since several can share a core.
#pragma once

#include "arch/core/decoded_instruction.h"
#include "arch/occupancy.h"
#include "isa/exec/block_exchange.h"

namespace warpline::arch {

class KernelContext {
 public:
  struct Layout {
    u64 code_address = 0, local_address = 0;
    u32 local_blocks_per_core = 0;  // that local memory has room for
  };
  // Only its own core changes one.
  struct alignas(kHostLineBytes) CoreProgress {
    Cycle finished_at = 0;        // the end of its last block or memory instruction
    u32 memory_instructions = 0;  // that are not complete
  };

  KernelContext(const GpuConfig& config, const isa::Launch& of_launch, u16 launch_number,
                const Occupancy& with_occupancy, const Layout& in_memory)
      : launch(of_launch),
        number(launch_number),
        occupancy(with_occupancy),
        layout(in_memory),
        has_special_buffers(launch.memory->has_special_buffers()),
        uses_core_network(launch.blocks_per_cluster() > 1 ||
                          std::ranges::count(launch.program->code, isa::Kind::ClusterBarrier, &isa::Instruction::kind)),
        waves_per_block(divide_up(launch.warps_per_block(), config.core.warps_per_wave)),
        local_stride(local_bytes_per_warp(config, *launch.program)),
        code(decode(config, launch, layout.code_address)),
        progress(config.cores) {}

  // Local memory is interleaved: a segment holds the same word of all 32 lanes.
  static u64 local_bytes_per_warp(const GpuConfig& config, const isa::Program& program) {
    const u64 bytes = program.local_bytes ? std::max<u64>(program.local_bytes, config.load_store.stack_bytes) : 0;
    return round_up(bytes, 4) * kWarpLanes;
  }
  static u64 local_offset(u32 lane, u64 byte) { return byte / 4 * kSegmentBytes + u64{4} * lane + byte % 4; }

  const isa::Launch& launch;
  const u16 number;
  const Occupancy occupancy;
  const Layout layout;
  const bool has_special_buffers, uses_core_network;
  const u32 waves_per_block;
  const u64 local_stride;  // from one warp to the next
  std::vector<DecodedInstruction> code;
  mutable std::vector<CoreProgress> progress;
  isa::BlockExchange* exchange = nullptr;  // if it is a pass
};

}  // namespace warpline::arch
