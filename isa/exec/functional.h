// Runs a launch for its values alone, over flat memory.
#pragma once

#include "isa/exec/launch.h"

namespace warpline::isa {

// Returns the number of PTX instructions that warps executed.
u64 run_functional(const Launch& launch);

}  // namespace warpline::isa
