// Guards in place of short branches, and of selections.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "isa/lower/dependences.h"
#include "isa/lower/liveness.h"
#include "isa/lower/values.h"

namespace warpline::isa::lower {
namespace {

// Whether a load is still in flight at the end of the block.
bool leaves_load_in_flight(const BasicBlock& block) {
  std::unordered_set<u32> unread;
  for (const Instruction& in : block.code) {
    for_each_read(in, [&](Operand use) { unread.erase(use.index); });
    if (is_slow_load(in)) unread.insert(in.dst[0].index);
  }
  return !unread.empty();
}

// What lies around a branch.
struct Setting {
  const Instruction& branch;
  bool has_else, is_in_loop, follows_load, precedes_load;
};

// The longest arm that ptxas guards. It goes further if loads can then overlap.
u32 longest_arm(const BasicBlock& arm, const Setting& setting) {
  constexpr u32 kToOverlap = 21, kDivergent = 8, kUniform = 6;
  const bool loads = holds(arm, is_slow_load);
  const bool overlaps =
      setting.is_in_loop ? loads || setting.follows_load : loads && (setting.follows_load || setting.precedes_load);
  if (overlaps) return kToOverlap;
  if (loads && holds(arm, [](const Instruction& in) { return in.kind == Kind::Store && may_miss(in); })) return 0;
  return (setting.branch.has("uni") ? kUniform : kDivergent) - setting.has_else;
}

// Whether the instructions of an arm, but for a last jump, can run under the branch's guard, and should.
bool should_guard(const BasicBlock& arm, const Setting& setting) {
  u32 length = 0;
  for (const Instruction& in : arm.code) {
    if (in.is_guarded() || in.ptx_count_if_taken || in.kind == Kind::Atomic || in.crosses_lanes()) return false;
    if (is_jump(&in)) continue;
    if (!in.is_pure() && !in.is_access() && in.kind != Kind::Exit) return false;
    if (std::ranges::find(in.dst, plain(setting.branch.guard)) != in.dst.end()) return false;
    length += !in.is("undef") && !in.is("nop");
  }
  return length <= longest_arm(arm, setting);
}

// Moves `arm` to the end of `to`. `others_need` are the variables that the lanes which skip it go on to read.
void append_guarded(Code& to, BasicBlock& arm, Operand guard, const Indices& others_need) {
  u32 count = 0;
  for (Instruction& in : arm.code) count += std::exchange(in.ptx_count, 0);
  if (is_jump(terminator(arm))) arm.code.pop_back();
  std::erase_if(arm.code, [](const Instruction& in) { return in.is("nop"); });
  auto counter = std::ranges::find_if(arm.code, [](const Instruction& in) { return !in.is("undef"); });
  if (counter == arm.code.end() && count)
    counter = arm.code.insert(counter, caused_by(to.back(), make_step("nop", Unit::Integer)));
  if (count) counter->ptx_count_if_taken = count;
  for (Instruction& in : std::exchange(arm.code, {})) {
    in.guard = guard;
    in.overwrites = std::ranges::none_of(
        in.dst, [&](Operand result) { return std::ranges::binary_search(others_need, result.index); });
    to.push_back(std::move(in));
  }
}

}  // namespace

void predicate_branches(Function& function, const std::vector<bool>& among) {
  const Shape shape(function);
  const FlowGraph& graph = shape.graph;
  const Liveness liveness(function, graph);
  std::vector<BasicBlock>& blocks = function.blocks;
  for (u32 head = 0; head + 2 < graph.size(); ++head) {
    const Instruction* branch = among.empty() || among[head] ? terminator(blocks[head]) : nullptr;
    if (!is_jump(branch) || !branch->guard.is_variable() || branch->ptx_count_if_taken) continue;
    const Operand taken = branch->guard;
    const u32 first = head + 1, second = head + 2;
    if (graph.block_of_label[branch->targets[0]] != second || graph.predecessors[first].size() != 1) continue;
    const bool has_else = is_jump(terminator(blocks[first]));
    const Indices& after = graph.successors[first];
    const Setting setting{*branch, has_else, shape.loops.depth(head) > 0, leaves_load_in_flight(blocks[head]),
                          !after.empty() && holds(blocks[after[0]], is_slow_load)};
    if (!should_guard(blocks[first], setting)) continue;
    if (has_else && (graph.predecessors[second].size() != 1 || graph.successors[second] != graph.successors[first] ||
                     graph.successors[first][0] != head + 3 || !should_guard(blocks[second], setting))) {
      continue;
    }
    Code& code = blocks[head].code;
    retire(code.back());
    append_guarded(code, blocks[first], !taken, liveness.in[second]);
    if (has_else) append_guarded(code, blocks[second], taken, liveness.out[first]);
  }
  simplify_branches(function);
}

// `d = p ? f(a) : b` becomes `d = b; @p d = f(a)`, and the copy usually goes away.
void predicate_selections(Function& function) {
  const Indices writes = count_writes(function);
  Indices uses(function.variable_count);
  for_each_instruction(function,
                       [&](const Instruction& in) { for_each_read(in, [&](Operand use) { ++uses[use.index]; }); });
  for (BasicBlock& block : function.blocks) {
    std::unordered_map<u32, size_t> candidates;
    Code code;
    code.reserve(block.code.size());
    for (Instruction& in : block.code) {
      const bool has_own_word = is_movable(in) && in.dst.size() == 1 && writes[in.dst[0].index] == 1;
      for (u32 side = 0; side < 2 && has_own_word && in.is("selp") && !in.is_guarded(); ++side) {
        const Operand chosen = in.src[side], other = in.src[1 - side], condition = side ? !in.src[2] : in.src[2];
        if (!chosen.is_register() || !other.is_register() || !candidates.contains(chosen.index)) continue;
        Instruction& producer = code[candidates[chosen.index]];
        const u32 own_uses = std::ranges::count_if(producer.src, [&](Operand use) { return plain(use) == other; });
        if (uses[other.index] > own_uses + 2) continue;
        Instruction guarded = producer;
        retire(producer);
        guarded.dst = in.dst;
        code.push_back(caused_by(in, make_copy(in.dst[0], other)));
        code.back().name = "keep";
        replace(in, std::move(guarded));
        in.guard = condition;
      }
      const bool is_simple = in.unit == Unit::Integer || in.unit == Unit::Single || in.unit == Unit::Multiply;
      if (has_own_word && is_simple && !in.is_guarded() && uses[in.dst[0].index] == 1 && !in.is("selp")) {
        candidates[in.dst[0].index] = code.size();
      }
      code.push_back(std::move(in));
    }
    block.code = std::move(code);
    sweep(block);
  }
}

}  // namespace warpline::isa::lower
