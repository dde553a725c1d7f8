#include "isa/lower/liveness.h"

#include <algorithm>

namespace warpline::isa::lower {
namespace {

// For each block, a block before which control cannot go from there.
Indices earliest_reachable(const FlowGraph& graph) {
  Indices earliest(graph.size());
  for (u32 block = graph.size(), lowest = kNowhere; block-- > 0;) {
    lowest = std::min(lowest, block);
    for (const u32 next : graph.successors[block]) lowest = std::min(lowest, next);
    earliest[block] = lowest;
  }
  for (u32& block : earliest) block = earliest[block];
  return earliest;
}

}  // namespace

// Follows each variable backwards from its uses, so the work is in proportion to the answer. One that some path leaves
// unset is not followed back to the entry, but only as far as a write could reach.
Liveness::Liveness(const Function& function, const FlowGraph& graph) : in(graph.size()), out(graph.size()) {
  std::vector<Indices> needed_in(function.variable_count), killed_in(function.variable_count);
  const Indices earliest = earliest_reachable(graph);
  Indices first_set(function.variable_count, kNowhere);
  const auto has = [](const Indices& list, u32 newest) { return !list.empty() && list.back() == newest; };
  for (u32 block = 0; block < graph.size(); ++block) {
    for (const Instruction& instruction : function.blocks[block].code) {
      for_each_needed(instruction, [&](Operand operand) {
        if (has(killed_in[operand.index], block) || has(needed_in[operand.index], block)) return;
        needed_in[operand.index].push_back(block);
      });
      for (const Operand result : instruction.dst) {
        first_set[result.index] = std::min(first_set[result.index], earliest[block]);
        if (instruction.kills_results()) killed_in[result.index].push_back(block);
      }
    }
  }

  Indices kills(graph.size());
  for (u32 variable = 1; variable < function.variable_count; ++variable) {
    for (const u32 block : killed_in[variable]) kills[block] = variable;
    for (Indices& pending = needed_in[variable]; !pending.empty();) {
      const u32 block = pending.back();
      pending.pop_back();
      if (has(in[block], variable)) continue;
      in[block].push_back(variable);
      for (const u32 from : graph.predecessors[block]) {
        if (from < first_set[variable] || has(out[from], variable)) continue;
        out[from].push_back(variable);
        if (kills[from] != variable) pending.push_back(from);
      }
    }
  }
}

bool Liveness::is_live_in(u32 block, u32 variable) const { return std::ranges::binary_search(in[block], variable); }
bool Liveness::is_live_out(u32 block, u32 variable) const { return std::ranges::binary_search(out[block], variable); }

}  // namespace warpline::isa::lower
