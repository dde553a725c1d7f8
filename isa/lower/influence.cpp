#include "isa/lower/influence.h"

#include <algorithm>

namespace warpline::isa::lower {

Influence::Influence(const Function& function, const Shape& shape, Test is_poll, bool through_memory)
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

void Influence::add(const Instruction& in, u32 block, bool is_poll, bool through_memory) {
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

void Influence::spread() {
  levels_.resize(edges_.size());
  while (!pending_.empty()) {
    const auto [level, node] = pending_.top();
    pending_.pop();
    if (levels_[node]) continue;
    levels_[node] = level;
    for (const auto& [most, next] : edges_[node]) pending_.emplace(std::min(level, most), next);
  }
}

}  // namespace warpline::isa::lower
