// How functions pass values: through the start of the callee's stack frame, in local memory.
#pragma once

#include "isa/ops/statement.h"

namespace warpline::isa {

void read_call(Statement& statement);
void read_return(Statement& statement);

// ld.param and st.param of one element, at `offset` in a `.param` that was declared for a call.
void load_call_argument(Statement& statement, const Argument& variable, s64 offset, const Operands& words);
void store_call_argument(Statement& statement, const Argument& variable, s64 offset, const Operands& words);

// Emits a load of where the caller has put the array of a variadic parameter.
Operand read_variadic_address(Statement& statement, const Variable& formal);

// Begins a function by loading those of its parameters that are declared `.reg`.
void receive_register_parameters(Body& body);

}  // namespace warpline::isa
