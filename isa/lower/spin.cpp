// Finds the loops that could be waiting for another thread, in which a warp must let its other lanes run.
#include <algorithm>
#include <queue>

#include "isa/lower/edit.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

// Which branches depend on a poll: through the values that they test, or by running at all. The answer is a level: 0
// for none, or else one more than the depth of the loops that the poll and all the steps from it lie in.
class Influence {
 public:
  using Test = bool (*)(const Instruction&);

  // `through_memory` also follows values that are stored and loaded again, and has a pause or a call change memory.
  Influence(const Function& function, const Shape& shape, Test is_poll, bool through_memory)
      : shape_(shape), first_block_(function.variable_count + kRegions), edges_(decision_of(shape.graph.size())) {
    const Indices meetings = post_dominators(shape.graph);
    for (u32 block = 0; block < shape.graph.size(); ++block) {
      for (const Instruction& in : function.blocks[block].code) add(in, block, is_poll(in), through_memory);
      connect(running_of(block), decision_of(block), block);
      for_each_controlled(shape.graph, meetings, block,
                          [&](u32 other) { connect(decision_of(block), running_of(other), other); });
    }
    spread();
  }

  u32 level_of_branch(u32 block) const { return levels_[decision_of(block)]; }

 private:
  // The nodes are the variables, the regions of memory, and for each block that it runs and how it branches.
  static constexpr u32 kRegions = std::bit_width(region::kMemory);
  u32 memory_of(u32 region) const { return first_block_ - kRegions + region; }
  u32 running_of(u32 block) const { return first_block_ + 2 * block; }
  u32 decision_of(u32 block) const { return running_of(block) + 1; }
  u32 level_in(u32 block) const { return shape_.loops.depth(block) + 1; }

  void connect(u32 from, u32 to, u32 block) { edges_[from].emplace_back(level_in(block), to); }

  void add(const Instruction& in, u32 block, bool is_poll, bool through_memory) {
    const bool waits = through_memory && (in.effects.pauses || in.kind == Kind::Call);
    const auto memory = [&](Regions regions) { return Bits<u32>(through_memory ? regions & region::kMemory : 0); };
    Indices outputs;
    for (const Operand result : in.dst) outputs.push_back(result.index);
    for (const u32 region : memory(waits ? region::kMemory : 0)) outputs.push_back(memory_of(region));
    for (const u32 output : outputs) {
      if (is_poll || waits) pending_.emplace(level_in(block), output);
    }
    for (const u32 region : memory(in.writes())) outputs.push_back(memory_of(region));
    if (in.ends_block()) outputs.push_back(decision_of(block));
    for (const u32 output : outputs) {
      connect(running_of(block), output, block);
      for_each_read(in, [&](Operand use) { connect(use.index, output, block); });
      for (const u32 region : memory(in.reads())) connect(memory_of(region), output, block);
    }
  }

  void spread() {
    levels_.resize(edges_.size());
    while (!pending_.empty()) {
      const auto [level, node] = pending_.top();
      pending_.pop();
      if (levels_[node]) continue;
      levels_[node] = level;
      for (const auto& [most, next] : edges_[node]) pending_.emplace(std::min(level, most), next);
    }
  }

  const Shape& shape_;
  const u32 first_block_;
  std::vector<std::vector<std::pair<u32, u32>>> edges_;  // the highest level that each passes on, and where to
  std::priority_queue<std::pair<u32, u32>> pending_;
  Indices levels_;
};

// Calls `visit` on each loop that the branch at the end of `block` can leave.
template <class Visit>
void for_each_loop_left(const Shape& shape, u32 block, Visit visit) {
  const Loops& loops = shape.loops;
  for (const u32 next : shape.graph.successors[block]) {
    u32 loop = loops.innermost[block];
    for (; loop != kNowhere && !loops.contains(loop, next); loop = loops.all[loop].parent) visit(loop);
  }
}

bool holds(const BasicBlock& block, Influence::Test test) { return std::ranges::any_of(block.code, test); }

bool holds(const Function& function, Influence::Test test) {
  return std::ranges::any_of(function.blocks, [&](const BasicBlock& block) { return holds(block, test); });
}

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
