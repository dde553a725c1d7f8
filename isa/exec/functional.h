// Runs a launch for its values alone, over flat memory.
#pragma once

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
  u64 instructions = 0, longest_warp = 0;
};

FunctionalCounts run_functional(const Launch& launch, const FunctionalOptions& options = {});

}  // namespace warpline::isa
