// Rules for memory instructions, for use with Values.
#pragma once

#include "isa/lower/values.h"

namespace warpline::isa::lower {

// Moves the constant part of an address into the instruction.
void fold_offset(Values& values, Instruction& in);
// Turns a load from a known place in the constant space into constant operands.
bool fold_constant_load(Values& values, const Instruction& in);

}  // namespace warpline::isa::lower
