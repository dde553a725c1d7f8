// The control-flow graph of a function, with its dominators and loops. Blocks are named by their place in the function.
#pragma once

#include "isa/program.h"

namespace warpline::isa::lower {

using Indices = std::vector<u32>;

// The jump, call or exit that ends a block, if any does.
inline const Instruction* terminator(const BasicBlock& block) {
  return !block.code.empty() && block.code.back().ends_block() ? &block.code.back() : nullptr;
}

inline bool falls_through(const BasicBlock& block) {
  const Instruction* last = terminator(block);
  return !last || last->is_guarded() || last->kind == Kind::Call;
}

// A `bra`, as opposed to an indexed branch.
inline bool is_jump(const Instruction* in) { return in && in->kind == Kind::Branch && in->src.empty(); }

// Where code that is to run last in a block goes.
inline auto before_terminator(BasicBlock& block) { return block.code.end() - (terminator(block) ? 1 : 0); }

struct FlowGraph {
  explicit FlowGraph(const Function& function);
  u32 size() const { return successors.size(); }

  Indices block_of_label;
  std::vector<Indices> successors, predecessors;
};

// Every block must be reachable.
class Dominators {
 public:
  explicit Dominators(const FlowGraph& graph);
  bool dominates(u32 a, u32 b) const { return first_[a] <= first_[b] && first_[b] < first_[a] + subtree_[a]; }

  Indices parent;    // kNowhere for the entry
  Indices preorder;  // of the tree

 private:
  Indices first_, subtree_;
};

// For each block, the first block that all paths from it reach, or kNowhere. Lanes that exit are not waited for.
Indices post_dominators(const FlowGraph& graph);

// Calls `visit` on each block that runs or not according to the branch at the end of `block`, and to no later one.
template <class Visit>
void for_each_controlled(const FlowGraph& graph, const Indices& post_dominators, u32 block, Visit visit) {
  for (u32 next : graph.successors[block]) {
    for (; next != kNowhere && next != post_dominators[block]; next = post_dominators[next]) visit(next);
  }
}

struct Loops {
  struct Loop {
    u32 header = 0, parent = kNowhere, depth = 1;
  };

  Loops(const FlowGraph& graph, const Dominators& dominators);
  u32 depth(u32 block) const { return innermost[block] == kNowhere ? 0 : all[innermost[block]].depth; }
  bool contains(u32 loop, u32 block) const;

  std::vector<Loop> all;  // each before those around it
  Indices innermost;      // by block
  bool is_irreducible = false;
};

// The three together, for passes that leave the graph as it is.
struct Shape {
  explicit Shape(const Function& function) : graph(function), dominators(graph), loops(graph, dominators) {}

  FlowGraph graph;
  Dominators dominators;
  Loops loops;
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

}  // namespace warpline::isa::lower
