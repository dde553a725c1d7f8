// Which branches depend on what another thread does.
#pragma once

#include <queue>

#include "isa/lower/flow_graph.h"

namespace warpline::isa::lower {

// A branch depends on a poll through the values that it tests, or because whether it runs at all does.
class Influence {
 public:
  using Test = bool (*)(const Instruction&);

  // `through_memory` also follows values that are stored and loaded again, and has a pause or a call change memory.
  Influence(const Function& function, const Shape& shape, Test is_poll, bool through_memory);

  // 0 for none, or else one more than the depth of the loops that the poll and all the steps from it lie in.
  u32 level_of_branch(u32 block) const { return levels_[decision_of(block)]; }

 private:
  // The nodes are the variables, the regions of memory, and for each block that it runs and how it branches.
  static constexpr u32 kRegions = std::bit_width(region::kMemory);
  u32 memory_of(u32 region) const { return first_block_ - kRegions + region; }
  u32 running_of(u32 block) const { return first_block_ + 2 * block; }
  u32 decision_of(u32 block) const { return running_of(block) + 1; }
  u32 level_in(u32 block) const { return shape_.loops.depth(block) + 1; }

  void connect(u32 from, u32 to, u32 block) { edges_[from].emplace_back(level_in(block), to); }
  void add(const Instruction& in, u32 block, bool is_poll, bool through_memory);
  void spread();

  const Shape& shape_;
  const u32 first_block_;
  std::vector<std::vector<std::pair<u32, u32>>> edges_;  // the highest level that each passes on, and where to
  std::priority_queue<std::pair<u32, u32>> pending_;
  Indices levels_;
};

}  // namespace warpline::isa::lower
