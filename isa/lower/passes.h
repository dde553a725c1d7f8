// The passes of the compiler. isa/compile.cpp runs them, and docs/lowering.md describes them.
#pragma once

#include "isa/compile.h"

namespace warpline::isa::lower {

// Afterwards every block is reachable, which the other passes rely on.
void simplify_branches(Function& function);
void fuse_multiply_adds(Function& function);

// Gives each variable a register of its own.
void number_variables(Kernel& kernel);
void mark_spin_loops(Kernel& kernel);
Program assemble(Kernel kernel);

}  // namespace warpline::isa::lower
