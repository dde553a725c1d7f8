// Reads the body of a kernel, and of every function that it can call.
#pragma once

#include "isa/program.h"

namespace warpline::isa {

// The addresses of the module's `.global` variables must have been set. `stack_bytes` raises the room for alloca.
Kernel read_kernel(std::shared_ptr<const Module> module, const FunctionDefinition& definition, u32 stack_bytes = 0);

}  // namespace warpline::isa
