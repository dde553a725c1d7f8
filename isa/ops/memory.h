// What the instructions that access memory have in common.
#pragma once

#include "isa/ops/statement.h"

namespace warpline::isa {

inline u32 vector_size_of(const Instruction& in) { return in.has("v2") ? 2 : in.has("v4") ? 4 : in.has("v8") ? 8 : 1; }

// Sets the kind, and the space and unit that the modifiers name, unless an address has already chosen the space.
void bind_access(Instruction& in, Kind kind);

// Checks that there are `count` arguments and, with .L2::cache_hint, a policy after them. Returns its word, if any.
Operands cache_policy(Statement& statement, size_t count);

// The words of an address with its offset added. A variable's address is made generic if `space` is.
Operands address_words(Statement& statement, const Argument& argument, Space space);

// Makes `in` an atomic on one value of its type.
void bind_atomic(Instruction& in);
// The `update` of a reduction whose type of element comes as its last operand.
u64 reduce_element(const Instruction& in, Space space, u64 old, u64 operand, u64 type);

// Puts the first rows of the access's data in the destinations.
void deliver_words(const Instruction& in, Warp& warp, Access& access);

}  // namespace warpline::isa
