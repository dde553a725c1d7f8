// Tidies control flow: early exits, jumps over jumps, blocks that nothing reaches and blocks that belong together.
#include <algorithm>

#include "isa/lower/edit.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

// The unguarded jump or exit that is all there is in a block.
const Instruction* lone_jump(const BasicBlock& block) {
  if (block.code.size() != 1 || block.code[0].is_guarded()) return nullptr;
  return is_jump(block.code.data()) || block.code[0].kind == Kind::Exit ? block.code.data() : nullptr;
}

// The lanes that take `jump` do at once what `next` would have done to them.
void shortcut(Instruction& jump, Instruction next) {
  const u32 count = next.ptx_count + next.ptx_count_if_taken;
  replace(jump, std::move(next));
  (jump.is_guarded() ? jump.ptx_count_if_taken : jump.ptx_count) += count;
}

void shorten_jumps(Function& function) {
  const FlowGraph graph(function);
  for (u32 index = 0; index < graph.size(); ++index) {
    BasicBlock& block = function.blocks[index];
    if (!terminator(block)) continue;
    Instruction& last = block.code.back();
    if (last.guard == Operand::never()) {
      block.code.back().ptx_count_if_taken = 0;
      retire(last);
    } else if (is_jump(&last)) {
      const u32 target = graph.block_of_label[last.targets[0]];
      const Instruction* there = lone_jump(function.blocks[target]);
      const bool skips_one = last.is_guarded() && target == index + 2 && graph.predecessors[index + 1].size() == 1;
      if (target == index + 1) {
        retire(last);
      } else if (there && there->kind == Kind::Exit) {
        shortcut(last, *there);
      } else if (skips_one && lone_jump(function.blocks[index + 1]) && last.ptx_count_if_taken == 0) {
        last.guard = !last.guard;
        shortcut(last, function.blocks[index + 1].code[0]);
        function.blocks[index + 1].code.clear();
      }
    }
    sweep(block);
  }
}

void merge_blocks(Function& function) {
  std::vector<bool> is_target(function.label_count);
  for (const BasicBlock& block : function.blocks) {
    if (const Instruction* last = terminator(block); last && last->kind == Kind::Branch) {
      for (const u32 label : last->targets) is_target[label] = true;
    }
  }
  std::vector<BasicBlock> merged;
  // The entry is never the head of a loop, so that there is a place for what must run once.
  if (is_target[function.blocks[0].label]) merged.push_back({.label = function.label_count++});
  for (BasicBlock& block : function.blocks) {
    const bool can_join = !merged.empty() && !is_target[block.label];
    if (can_join && block.code.empty()) continue;
    if (can_join && !terminator(merged.back())) {
      merged.back().may_unroll &= block.may_unroll;
      std::ranges::move(block.code, std::back_inserter(merged.back().code));
    } else {
      merged.push_back(std::move(block));
    }
  }
  function.blocks = std::move(merged);
  for (BasicBlock& block : function.blocks) sweep(block);
}

}  // namespace

void remove_unreachable(Function& function) {
  const FlowGraph graph(function);
  std::vector<bool> reached(graph.size());
  for (Indices pending{0}; !pending.empty();) {
    const u32 block = pending.back();
    pending.pop_back();
    if (reached[block]) continue;
    reached[block] = true;
    pending.insert(pending.end(), graph.successors[block].begin(), graph.successors[block].end());
  }
  std::erase_if(function.blocks, [&](const BasicBlock& block) { return !reached[graph.block_of_label[block.label]]; });
}

void simplify_branches(Function& function) {
  for (int round = 0; round < 2; ++round) {
    shorten_jumps(function);
    remove_unreachable(function);
    merge_blocks(function);
  }
}

}  // namespace warpline::isa::lower
