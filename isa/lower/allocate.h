// Gives variables their registers.
#pragma once

#include "isa/lower/passes.h"

namespace warpline::isa::lower {

// Uniform registers take the rows from here on, until the program's own count of rows is known.
constexpr u32 kUniformRows = 1 << 16;

struct RegisterCounts {
  u32 vector = 0, predicate = 0, uniform = 0;
};

// Values that live across a call stay clear of the registers in `callees`, or in memory. Returns the registers of both.
RegisterCounts allocate_registers(Context& context, RegisterCounts callees, bool is_recursive);

// What `allocate_registers` would take without spilling.
u32 registers_needed(const Context& context);

// Adds local loads and stores, so that no more than `registers` words are live at once, and at a call no more than
// `kept_across_calls`.
void spill(Context& context, u32 registers, u32 kept_across_calls);

}  // namespace warpline::isa::lower
