// Changes to code that keep its origins, and its count of PTX instructions.
#pragma once

#include <algorithm>
#include <utility>

#include "isa/lower/flow_graph.h"
#include "isa/ops/make.h"

namespace warpline::isa::lower {

using Code = std::vector<Instruction>;

// An instruction that takes time on a unit and computes nothing.
Instruction make_step(std::string_view name, Unit unit, Operands dst = {}, Operands src = {});
Instruction make_copy(Operand to, Operand from);
Instruction make_jump(u32 label, Operand guard = Operand::always());
// A load or a store of one or two words of the function's frame, on the compiler's own account.
Instruction make_spill(Kind kind, const Operands& words, u32 offset, ConstantPool& constants);

// `added`, attributed to the PTX instruction that `cause` came from.
inline Instruction caused_by(const Instruction& cause, Instruction added) {
  added.origin = cause.origin;
  return added;
}

// `with` takes over the place of `in`: its guard, its origin and its counts.
void replace(Instruction& in, Instruction with);
// Leaves a `nop` that holds the instruction's count until the next sweep.
void retire(Instruction& in);
// Removes each `nop`, and gives its count to a neighbour. One stays if its count has nowhere else to go.
void sweep(BasicBlock& block);

// Whether more than its registers ties it to its place: memory that can change, or other lanes.
inline bool has_effects(const Instruction& in) {
  return in.reads() || in.writes() || in.fences() || in.crosses_lanes();
}

// A load or a store in which each lane touches `bytes` at its own address, and that orders nothing else.
inline bool is_simple_access(const Instruction& in) {
  return (in.kind == Kind::Load || in.kind == Kind::Store) && !in.crosses_lanes() && !in.fences() && !in.is_ordered;
}

// The branch of a loop that stands for a last, single turn. ptxas has straight code there.
inline void mark_last_turn(Instruction& branch) { branch.immediate = 1; }
inline bool ends_last_turn(const Instruction* in) { return is_jump(in) && in->immediate == 1; }

// An unguarded copy of a word or a predicate, as it is.
inline bool is_copy(const Instruction& in) { return in.is("mov") && !in.is_guarded() && in.src[0].is_plain(); }

// `source`, as seen by an operand that read a copy of it with the signs of `use`.
constexpr Operand with_signs_of(Operand use, Operand source) {
  return {source.bank, use.negated != (source.negated && !use.absolute), use.absolute || source.absolute, source.index};
}

constexpr Operand plain(Operand operand) { return {.bank = operand.bank, .index = operand.index}; }

template <class AnyInstruction, class Visit>
void for_each_variable(AnyInstruction& in, Visit visit) {
  for_each_read(in, visit);
  for (auto& result : in.dst) visit(result);
}

// Whether any instruction passes `test`.
template <class Test>
bool holds(const BasicBlock& block, Test test) {
  return std::ranges::any_of(block.code, test);
}
template <class Test>
bool holds(const Function& function, Test test) {
  return std::ranges::any_of(function.blocks, [&](const BasicBlock& block) { return holds(block, test); });
}

template <class AnyFunction, class Visit>
void for_each_instruction(AnyFunction& function, Visit visit) {
  for (auto& block : function.blocks) {
    for (auto& in : block.code) visit(in);
  }
}

}  // namespace warpline::isa::lower
