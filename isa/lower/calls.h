// Which functions call which, and what a caller must do to keep its values.
#pragma once

#include "isa/lower/flow_graph.h"

namespace warpline::isa::lower {

struct CallGraph {
  explicit CallGraph(const Kernel& kernel);

  std::vector<Indices> callees;    // by function
  Indices callees_first;           // every function, after those that it calls and that cannot call it
  std::vector<bool> is_recursive;  // it can be running twice over
};

// Stores every value that lives across a call in the frame, and loads it again afterwards.
void save_around_calls(Function& function, ConstantPool& constants);

}  // namespace warpline::isa::lower
