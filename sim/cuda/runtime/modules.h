// The kernels that the program registered as it started. Their modules are loaded when first used.
#pragma once

#include "sim/cuda/runtime/context.h"

namespace warpline::cuda {

// By its stand-in on the host.
LoadedKernel& find_kernel(const void* function);

// The host holds pointers to __managed__ variables, so a reset must give them new places at once.
void load_managed_variables();

}  // namespace warpline::cuda
