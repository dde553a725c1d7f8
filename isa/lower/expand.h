// Operations that take the hardware several instructions.
#pragma once

#include "isa/instruction.h"

namespace warpline::isa::lower {

// The steps of an operation, as expand.cpp describes them; empty if it is a single instruction.
std::string_view recipe_for(const Instruction& in);

}  // namespace warpline::isa::lower
