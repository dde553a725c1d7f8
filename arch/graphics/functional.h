// Draws a pass for its picture alone, over flat memory.
#pragma once

#include "arch/graphics/pass.h"

namespace warpline::arch::graphics {

// `launch` is of the pass's kernel. Returns the number of PTX instructions that warps executed.
u64 draw_functional(const Pass& pass, const isa::Launch& launch, const GpuConfig& gpu);

}  // namespace warpline::arch::graphics
