// Which block of a launch goes to which core.
#pragma once

#include <optional>
#include <span>

#include "arch/policies/registry.h"
#include "isa/exec/launch.h"

namespace warpline::arch {

class BlockScheduler {
 public:
  using Context = DispatchConfig;

  struct State {
    const isa::Launch& launch;
    u32 blocks_per_core;
    std::span<const u32> free_slots;  // by core: the blocks that it has room for
    u64 total_free_slots;
    u64 placed, left;  // blocks
  };
  struct Assignment {
    u32 core;
    u64 block;  // its number in the grid, with x fastest
  };

  virtual ~BlockScheduler() = default;

  // Also when a launch gets its turn back from one of higher priority.
  virtual void begin_launch(const State&) {}
  // Asked as a launch begins and whenever a block ends, again and again while there are blocks left and room for them.
  // Returns a core with room and a block that has not been placed; or nothing, to wait until another block has ended.
  virtual std::optional<Assignment> next(const State& state) = 0;
};

}  // namespace warpline::arch
