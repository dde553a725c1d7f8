// The kernels and variables that the program registered as it started. Their modules are loaded when first used.
#pragma once

#include "sim/cuda/runtime/call.h"

namespace warpline::cuda {

// By its stand-in on the host, or by the driver's handle.
CUfunc_st& registered_kernel(const void* function);
// A __device__, __constant__ or __managed__ variable, by its stand-in on the host.
const Region& registered_symbol(const void* symbol);

// The host holds pointers to __managed__ variables, so a reset must give them new places at once.
void load_managed_variables();

}  // namespace warpline::cuda
