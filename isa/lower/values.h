// Rebuilds a function in single assignment form one instruction at a time, computing each value only once.
#pragma once

#include <deque>
#include <span>
#include <unordered_set>

#include "isa/lower/edit.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {

// An instruction that could run anywhere that its sources are known, and gives the same result there.
inline bool is_movable(const Instruction& in) {
  const bool joins = in.is("keep") || in.is("phi") || in.is("undef");
  return in.is_pure() && !in.is_guarded() && !in.dst.empty() && !has_effects(in) && !joins;
}

// Integer arithmetic of `bits` that simply wraps around.
inline bool is_integer_op(const Instruction* in, std::string_view name, u32 bits) {
  return in && in->is(name) && is_integer(in->type) && bits_of(in->type) == bits && !in->has("cc") && !in->has("sat") &&
         !in->has("hi") && !in->has("wide");
}

// How many instructions write each variable.
Indices count_writes(const Function& function);

class Values {
 public:
  // Improves an instruction in place. Returns true if it has given every result with `set` instead.
  using Rules = bool (*)(Values&, Instruction&);

  Values(Context& of_context, Rules rules);
  void run();

  // What computes a word, or a pair of words, if that is a movable instruction.
  const Instruction* producer(Operand word) const;
  const Instruction* producer(Operand low, Operand high) const;
  // The same, for loads as well.
  const Instruction* writer(Operand word) const;
  std::optional<u64> value_of(Operand low, Operand high) const;

  // Adds an instruction ahead of the current one, and returns the words of its result.
  Operands emit(std::string_view opcode, u32 words, Operands src);
  Operand emit(std::string_view opcode, Operands src) { return emit(opcode, 1, std::move(src))[0]; }
  // From now on `values` are read in place of the results of `in`.
  bool set(const Instruction& in, const Operands& values);
  // Whether `in` is all that writes its results.
  bool owns_results(const Instruction& in) const;

  Context& context;

 private:
  struct Known {
    const Instruction* in;
    u32 block;
  };
  struct Same {
    size_t operator()(const Known& known) const;
    bool operator()(const Known& a, const Known& b) const;
  };

  Operand resolve(Operand use) const;
  void add(Instruction in);

  Rules rules_;
  const Dominators dominators_;
  Indices writes_;
  std::vector<std::optional<Operand>> aliases_;
  std::vector<const Instruction*> writers_;
  std::unordered_set<Known, Same, Same> known_;
  std::deque<Instruction> built_;
  u32 block_ = 0, origin_ = 0;
};

}  // namespace warpline::isa::lower
