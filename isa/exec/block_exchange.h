// For the shaders of a pass: gives each block its first shared memory, and takes what it leaves there.
#pragma once

#include "isa/exec/warp.h"

namespace warpline::isa {

// In the timed model, both are called on the thread of the block's core.
class BlockExchange {
 public:
  virtual void block_starts(Block& block) = 0;
  virtual void block_ends(const Block& block) = 0;

 protected:
  ~BlockExchange() = default;
};

}  // namespace warpline::isa
