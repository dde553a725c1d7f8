// A comparison is the set of outcomes for which it holds.
#pragma once

#include "isa/instruction.h"

namespace warpline::isa {

constexpr u32 kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8;

// Of the comparison that the instruction's modifiers name.
u32 outcomes_of(const Instruction& in);

template <class T>
u32 outcome(T a, T b) {
  const u32 ordered = (all_if(a < b) & kLess) | (all_if(a == b) & kEqual) | (all_if(a > b) & kGreater);
  return std::is_integral_v<T> ? ordered : ordered | (all_if(ordered == 0) & kUnordered);
}

}  // namespace warpline::isa
