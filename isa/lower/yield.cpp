// Puts a `yield` where ptxas does: in a loop that has an atomic, or a load with a scope, .ca or .cg, and whose end
// depends on any such access. Each time, lanes that have left the loop go on alone, so the warp stays split.
#include <algorithm>

#include "isa/lower/edit.h"
#include "isa/lower/influence.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

// A test of an mbarrier's phase, which gives a predicate, waits in its own way.
bool sees_others(const Instruction& in) {
  if (!in.dst.empty() && in.dst[0].is_predicate()) return false;
  return in.is_access() && in.reads() && (in.polls() || (in.kind == Kind::Load && in.has("ca")));
}

// A division's path for rare operands is a call too.
bool calls(const Instruction& in) { return in.kind == Kind::Call || in.is("skip"); }

// After the loads, so that other lanes run while they are in flight; but never between steps that belong together.
void add_yield(Code& code) {
  const bool has_steps = std::ranges::any_of(code, &Instruction::is_ordered);
  const auto place = has_steps ? code.begin() : std::find_if(code.rbegin(), code.rend(), sees_others).base();
  const Instruction yield{.kind = Kind::Yield, .unit = Unit::Control, .name = "yield", .is_ordered = true};
  code.insert(place, code.empty() ? yield : caused_by(code.back(), yield));
}

}  // namespace

void add_yields(Function& function) {
  if (!holds(function, sees_others)) return;
  const Shape shape(function);
  const Loops& loops = shape.loops;
  const Influence influence(function, shape, sees_others, false);
  struct Evidence {
    bool sees_others = false, calls = false, depends = false, diverges = false;
  };
  std::vector<Evidence> evidence(loops.all.size());
  for (u32 block = 0; block < shape.graph.size(); ++block) {
    const BasicBlock& here = function.blocks[block];
    if (loops.innermost[block] == kNowhere || ends_last_turn(terminator(here))) continue;
    evidence[loops.innermost[block]].sees_others |= holds(here, sees_others);
    evidence[loops.innermost[block]].calls |= holds(here, calls);
    for_each_loop_left(shape, block, [&](u32 loop) {
      evidence[loop].depends |= influence.level_of_branch(block) > 0;
      evidence[loop].diverges |= terminator(here) && !here.code.back().has("uni");
    });
  }
  for (u32 loop = 0; loop < evidence.size(); ++loop) {
    const Evidence& of = evidence[loop];
    // ptxas assumes that a call could change anything.
    if (of.sees_others && (of.depends || (of.calls && of.diverges)))
      add_yield(function.blocks[loops.all[loop].header].code);
  }
}

}  // namespace warpline::isa::lower
