// Which values are the same in every lane that computes them, and which blocks whole warps run.
#pragma once

#include "isa/lower/flow_graph.h"

namespace warpline::isa::lower {

// For each variable, those that are computed from it.
std::vector<Indices> find_dependents(const Function& function);

// Of a function in single assignment form.
struct Divergence {
  Divergence(const Function& function, bool is_entry);
  bool is_uniform(Operand operand) const { return !operand.is_variable() || !varies[operand.index]; }

  std::vector<bool> varies;      // by variable
  std::vector<bool> is_partial;  // by block: some lanes may be elsewhere
};

}  // namespace warpline::isa::lower
