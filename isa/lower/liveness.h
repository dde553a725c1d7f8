// Which variables hold a value that may still be read.
#pragma once

#include "isa/lower/flow_graph.h"

namespace warpline::isa::lower {

struct Liveness {
  Liveness(const Function& function, const FlowGraph& graph);
  bool is_live_in(u32 block, u32 variable) const;
  bool is_live_out(u32 block, u32 variable) const;

  std::vector<Indices> in, out;  // by block, sorted
};

// Calls `visit` on every variable whose old value `in` needs: those it reads, and those it writes in some lanes only.
template <class Visit>
void for_each_needed(const Instruction& in, Visit visit) {
  for_each_read(in, visit);
  if (in.kills_results()) return;
  for (const Operand result : in.dst) visit(result);
}

// A set of variables that is quick to change, to clear and to list.
class VariableSet {
 public:
  explicit VariableSet(u32 variable_count) : place_(variable_count) {}

  bool contains(u32 variable) const {
    return place_[variable] < members_.size() && members_[place_[variable]] == variable;
  }
  bool insert(u32 variable) {
    if (contains(variable)) return false;
    place_[variable] = members_.size();
    members_.push_back(variable);
    return true;
  }
  bool erase(u32 variable) {
    if (!contains(variable)) return false;
    place_[members_.back()] = place_[variable];
    members_[place_[variable]] = members_.back();
    members_.pop_back();
    return true;
  }
  void assign(const Indices& variables) {
    members_.clear();
    for (const u32 variable : variables) insert(variable);
  }
  const Indices& members() const { return members_; }

 private:
  Indices place_, members_;
};

}  // namespace warpline::isa::lower
