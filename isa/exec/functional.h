// Runs a launch for its values alone, over flat memory.
#pragma once

#include "isa/exec/block_exchange.h"

namespace warpline::isa {

// Returns the number of PTX instructions that warps executed.
u64 run_functional(const Launch& launch, BlockExchange* exchange = nullptr);

}  // namespace warpline::isa
