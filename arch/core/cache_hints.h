// What PTX's cache operators, eviction priorities and memory orders ask of the caches.
#pragma once

#include "arch/base/packet.h"

namespace warpline::arch {

// Whether an access or a fence concerns threads outside the block.
bool reaches_beyond_block(const isa::Instruction& in);

Hints global_hints(const isa::Instruction& in, const GpuConfig& config);
Hints local_hints(const isa::Instruction& in);

}  // namespace warpline::arch
