// Modules, and the kernels and variables in them.
#pragma once

#include "sim/cuda/client/context.h"

namespace warpline::cuda {

// PTX, a cubin, a fat binary or a fat binary's wrapper, of which only the start is given.
std::string_view image_at(const void* start);

// If it `may_fail`, the reason is said and the call fails. Otherwise the run ends.
CUmod_st* load_module(std::string_view image, bool may_fail);
void unload_module(CUmod_st* module);

std::vector<std::string> kernel_names(const CUmod_st& module);
CUfunc_st& find_kernel(CUmod_st& module, const std::string& name);
// A __device__, __constant__ or __managed__ variable.
const Region& find_symbol(CUmod_st& module, const std::string& name);

}  // namespace warpline::cuda
