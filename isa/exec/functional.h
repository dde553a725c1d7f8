// Runs a launch for its values alone, over flat memory.
#pragma once

#include <algorithm>

#include "isa/exec/block_exchange.h"

namespace warpline {
class Workers;
}

namespace warpline::isa {

class Footprint;

struct FunctionalOptions {
  Workers* workers = nullptr;  // they share the blocks, unless a program without races could tell
  BlockExchange* exchange = nullptr;
  Footprint* footprint = nullptr;  // with a recorder for each worker
};

// In PTX instructions of warps.
struct FunctionalCounts {
  FunctionalCounts& operator+=(const FunctionalCounts& other) {
    instructions += other.instructions;
    longest_warp = std::max(longest_warp, other.longest_warp);
    longest_of_blocks += other.longest_of_blocks;
    return *this;
  }

  u64 instructions = 0, longest_warp = 0;
  u64 longest_of_blocks = 0;  // the sum of each block's longest warp
};

FunctionalCounts run_functional(const Launch& launch, const FunctionalOptions& options = {});

}  // namespace warpline::isa
