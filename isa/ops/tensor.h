// What a timed executor needs to know of an mma or a wmma.mma.
#pragma once

#include "isa/instruction.h"

namespace warpline::isa {

struct ProductWork {
  Type factors = Type::None;  // none for any other instruction
  u32 multiply_adds = 0;
};

ProductWork work_of(const Instruction& in);

}  // namespace warpline::isa
