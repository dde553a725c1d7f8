// A block while a core holds it.
#pragma once

#include "arch/core/kernel_context.h"
#include "isa/exec/warp.h"

namespace warpline::arch {

struct ResidentBlock {
  u64 number_of_rank(u32 rank) const { return block.number - block.rank + rank; }

  isa::Block block;
  const KernelContext* kernel = nullptr;  // none if the slot is free
  u32 local_slot = 0;                     // among the launch's blocks on this core
  u32 waves_left = 0;
  // What keeps it here: one for its waves, and one for each copy, product or remote access that is not done with it.
  u32 holds = 0;
  u32 peers_left = 0;  // blocks of its cluster, itself included, that have not departed
  Cycle started = 0;
  std::vector<u16> waves;                           // their numbers, which are taken until the whole block has ended
  std::array<u16, isa::kMaxClusterBlocks> cores{};  // of its cluster, by rank
};

}  // namespace warpline::arch
