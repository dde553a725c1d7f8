// Finds the loops that could be waiting for another thread, in which a warp must let its other lanes run.
#include <algorithm>

#include "isa/lower/edit.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

// Its result can change because of what another thread does.
bool polls(const Instruction& in) {
  if (in.dst.empty()) return false;
  if (in.kind == Kind::Load) return in.is_strong() || in.has("cv") || in.has("cg");
  return in.kind == Kind::Atomic || in.name.starts_with("mbarrier");
}

bool pauses(const Instruction& in) { return in.kind == Kind::Sleep || in.kind == Kind::Fence; }

// The variables that depend on a poll. Variable 0 stands for the thread's own memory, which calls also write.
std::vector<bool> polled_values(const Function& function) {
  std::vector<Indices> dependents(function.variable_count);
  Indices pending;
  for_each_instruction(function, [&](const Instruction& in) {
    const bool is_private = in.is_access() && (in.space == Space::Local || in.space == Space::Generic);
    Indices results;
    for (const Operand result : in.dst) results.push_back(result.index);
    if (in.kind == Kind::Call || (is_private && in.kind == Kind::Store)) results.push_back(0);
    const auto feed = [&](Indices& list) { list.insert(list.end(), results.begin(), results.end()); };
    for_each_read(in, [&](Operand operand) { feed(dependents[operand.index]); });
    if (is_private) feed(dependents[0]);
    if (polls(in) || in.kind == Kind::Call) feed(pending);
  });
  std::vector<bool> polled(function.variable_count);
  while (!pending.empty()) {
    const u32 variable = pending.back();
    pending.pop_back();
    if (polled[variable]) continue;
    polled[variable] = true;
    pending.insert(pending.end(), dependents[variable].begin(), dependents[variable].end());
  }
  return polled;
}

void mark_spins_in(Function& function) {
  const Shape shape(function);
  const Loops& loops = shape.loops;
  const std::vector<bool> polled = polled_values(function);
  struct Evidence {
    bool polls = false, decides = false;
  };
  std::vector<Evidence> evidence(loops.all.size());
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    Evidence here;
    for (const Instruction& in : function.blocks[block].code) {
      here.polls |= polls(in) || pauses(in) || in.kind == Kind::Call;
      here.decides |= pauses(in);
      if (in.ends_block()) for_each_read(in, [&](Operand operand) { here.decides |= polled[operand.index]; });
    }
    for (u32 loop = loops.innermost[block]; loop != kNowhere; loop = loops.all[loop].parent) {
      evidence[loop].polls |= here.polls;
      evidence[loop].decides |= here.decides;
    }
  }
  // Every cycle has a branch that goes backwards.
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    for (const u32 next : shape.graph.successors[block]) {
      if (next > block) continue;
      u32 loop = loops.innermost[block];
      while (loop != kNowhere && !loops.contains(loop, next)) loop = loops.all[loop].parent;
      const bool spins = loop != kNowhere && evidence[loop].polls && evidence[loop].decides;
      function.blocks[block].code.back().may_spin |= spins || loops.is_irreducible;
    }
  }
}

}  // namespace

void mark_spin_loops(Kernel& kernel) {
  bool can_wait = false;
  for (const Function& function : kernel.functions) {
    for_each_instruction(function, [&](const Instruction& in) { can_wait |= polls(in) || pauses(in); });
  }
  if (!can_wait) return;
  for (Function& function : kernel.functions) mark_spins_in(function);
}

}  // namespace warpline::isa::lower
