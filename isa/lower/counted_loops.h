// Recognises loops of one block that a counter ends.
#pragma once

#include "isa/lower/edit.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {

// The loop goes on at least while `counter`, after `step` has been added to it, is short of `bound`.
struct Count {
  Operands counter, bound;  // of one word or two
  s64 step = 0;
  Type type = Type::S32;
  bool wraps = false;           // it ends only on reaching the bound exactly
  bool includes_bound = false;  // it also goes on at the bound
  size_t test = 0;              // the comparison's place
};

std::optional<Count> find_count(const Context& context, const Code& loop);

// The number of turns, if `before`, the only way into the loop, gives the counter a known value and the bound is known.
std::optional<u64> find_turns(const Context& context, const Count& count, const Code& before);

}  // namespace warpline::isa::lower
