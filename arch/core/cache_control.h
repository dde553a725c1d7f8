// What PTX's cache operators, eviction priorities and memory orders ask of the caches.
#pragma once

#include "arch/protocol/packet.h"

namespace warpline::arch {

// Whether an access or a fence concerns threads outside the block.
bool reaches_beyond_block(const isa::Instruction& in);
// Of what createpolicy makes.
Priority priority_of_policy(u32 policy);

CacheControl global_cache_control(const isa::Instruction& in, const GpuConfig& config);
CacheControl local_cache_control(const isa::Instruction& in);

}  // namespace warpline::arch
