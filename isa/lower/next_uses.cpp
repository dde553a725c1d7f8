#include "isa/lower/next_uses.h"

#include <algorithm>
#include <unordered_map>

namespace warpline::isa::lower {
namespace {

constexpr u32 kFarthest = 1 << 30;
// Distances only steer choices, so they need not be exact in code that jumps backwards many times over.
constexpr int kRounds = 3;

}  // namespace

NextUses::NextUses(const Function& function, const Shape& shape, const Liveness& liveness)
    : shape_(shape), liveness_(liveness) {
  for (const Indices& live : liveness.in) distances_.emplace_back(live.size(), kFarthest);
  for (int round = 0; round < kRounds; ++round) {
    for (u32 block = shape.graph.size(); block-- > 0;) {
      const std::vector<Instruction>& code = function.blocks[block].code;
      std::unordered_map<u32, u32> first_use;
      for (u32 at = 0; at < code.size(); ++at) {
        for_each_needed(code[at], [&](Operand use) { first_use.try_emplace(use.index, at); });
      }
      std::ranges::transform(liveness.in[block], distances_[block].begin(), [&](u32 variable) {
        const auto use = first_use.find(variable);
        return use != first_use.end() ? use->second : u32(code.size()) + std::min(from_end(block, variable), kFarthest);
      });
    }
  }
}

u32 NextUses::from_start(u32 block, u32 variable) const {
  const Indices& live = liveness_.in[block];
  const auto place = std::ranges::lower_bound(live, variable);
  return place != live.end() && *place == variable ? distances_[block][place - live.begin()] : kNowhere;
}

u32 NextUses::from_end(u32 block, u32 variable) const {
  const u32 loop = shape_.loops.innermost[block];
  u32 nearest = kNowhere;
  for (const u32 next : shape_.graph.successors[block]) {
    const u32 distance = from_start(next, variable);
    const bool leaves = loop != kNowhere && !shape_.loops.contains(loop, next);
    if (distance != kNowhere) nearest = std::min(nearest, distance + (leaves ? kBeyondLoop : 0));
  }
  return nearest;
}

}  // namespace warpline::isa::lower
