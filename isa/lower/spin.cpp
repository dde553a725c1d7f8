// Finds the loops that could be waiting for another thread, in which a warp must let its other lanes run.
#include <algorithm>

#include "isa/lower/edit.h"
#include "isa/lower/influence.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

bool polls(const Instruction& in) { return in.polls() && !in.dst.empty(); }

// By loop: whether it looks for what other threads do, and whether it ends depends on what it finds.
std::vector<bool> find_waiting_loops(const Function& function, const Shape& shape) {
  const Loops& loops = shape.loops;
  const Influence influence(function, shape, polls, true);
  std::vector<bool> looks(loops.all.size()), has_exit(looks.size()), decides(looks.size());
  for (u32 block = 0; block < shape.graph.size(); ++block) {
    const u32 innermost = loops.innermost[block];
    if (innermost == kNowhere) continue;
    const auto can_wait = [](const Instruction& in) { return polls(in) || in.effects.pauses || in.kind == Kind::Call; };
    if (holds(function.blocks[block], can_wait)) looks[innermost] = true;
    const auto leave = [&](u32 loop) {
      has_exit[loop] = true;
      if (influence.level_of_branch(block) > loops.all[loop].depth) decides[loop] = true;
    };
    for_each_loop_left(shape, block, leave);
    const Instruction* last = terminator(function.blocks[block]);
    if (!last || (last->kind != Kind::Exit && last->kind != Kind::Return)) continue;
    for (u32 loop = innermost; loop != kNowhere; loop = loops.all[loop].parent) leave(loop);
  }
  for (u32 loop = 0; loop < looks.size(); ++loop) {
    if (looks[loop] && loops.all[loop].parent != kNowhere) looks[loops.all[loop].parent] = true;
    decides[loop] = looks[loop] && (decides[loop] || !has_exit[loop]);
  }
  return decides;
}

void mark_spins_in(Function& function) {
  const Shape shape(function);
  const Loops& loops = shape.loops;
  const std::vector<bool> waits = find_waiting_loops(function, shape);
  // Every cycle has a branch that goes backwards.
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    for (const u32 next : shape.graph.successors[block]) {
      if (next > block) continue;
      u32 loop = loops.innermost[block];
      while (loop != kNowhere && !loops.contains(loop, next)) loop = loops.all[loop].parent;
      function.blocks[block].code.back().may_spin |= loops.is_irreducible || (loop != kNowhere && waits[loop]);
    }
  }
}

}  // namespace

void mark_spin_loops(Kernel& kernel) {
  const auto can_wait = [](const Function& function) {
    return holds(function, [](const Instruction& in) { return polls(in) || in.effects.pauses; });
  };
  if (std::ranges::any_of(kernel.functions, can_wait)) std::ranges::for_each(kernel.functions, mark_spins_in);
}

}  // namespace warpline::isa::lower
