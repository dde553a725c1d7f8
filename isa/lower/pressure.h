// How many registers code needs, and how many the compiler allows itself.
#pragma once

#include "isa/lower/liveness.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {

// ptxas reports two more than its code names, and one of those it names is the stack pointer.
constexpr u32 kReservedRegisters = 3;

// For each variable, whether it takes a word of the register file.
std::vector<bool> vector_variables(const Context& context);

// The most words of the register file in use at once, by block.
Indices block_pressures(const Context& context, const Liveness& liveness);

// The most in any block.
u32 pressure_of(const Context& context);

// The registers that code needing `pressure` of them can have without fewer warps fitting on a core.
u32 register_target(const Context& context, u32 pressure);

}  // namespace warpline::isa::lower
