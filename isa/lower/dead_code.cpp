// Removes what nothing needs, and narrows 64-bit arithmetic of which only the low word is needed.
#include <algorithm>

#include "isa/lower/edit.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

bool is_removable(const Instruction& in) { return in.is_pure() && !in.writes() && !in.fences(); }

// The 32-bit instruction that gives the low word of `in`, if there is one.
std::optional<Instruction> low_word_of(const Instruction& in) {
  if (in.dst.size() != 2 || !is_integer(in.type) || !in.dst[1].is_register() || in.has("cc")) return std::nullopt;
  const Operands dst{in.dst[0]}, &src = in.src;
  if (in.has("wide") && in.is("mul")) return make("mul.lo.u32", dst, src);
  if (in.has("wide") && in.is("mad")) return make("mad.lo.u32", dst, {src[0], src[1], src[2]});
  if (in.is("add")) return make("add.u32", dst, {src[0], src[2]});
  if (in.is("sub")) return make("sub.u32", dst, {src[0], src[2]});
  if (in.is("shl")) return make("shl.b32", dst, {src[0], src[2]});
  if (in.is("mul") && in.has("lo")) return make("mul.lo.u32", dst, {src[0], src[2]});
  return std::nullopt;
}

}  // namespace

// Loads stay even if their results are not needed: a bad address must fault in both executors.
void remove_dead_code(Function& function) {
  std::vector<std::vector<const Instruction*>> writers(function.variable_count);
  std::vector<bool> needed(function.variable_count);
  Indices pending;
  const auto need = [&](Operand use) {
    if (!needed[use.index]) pending.push_back(use.index);
    needed[use.index] = true;
  };
  for_each_instruction(function, [&](const Instruction& in) {
    if (!is_removable(in) || in.ptx_count_if_taken) return for_each_read(in, need);
    for (const Operand result : in.dst) writers[result.index].push_back(&in);
  });
  while (!pending.empty()) {
    const u32 variable = pending.back();
    pending.pop_back();
    for (const Instruction* in : writers[variable]) {
      const std::optional<Instruction> low = in->dst[0].index == variable ? low_word_of(*in) : std::nullopt;
      for_each_read(low ? *low : *in, need);
      if (in->guard.is_variable()) need(in->guard);
    }
  }

  for (BasicBlock& block : function.blocks) {
    for (Instruction& in : block.code) {
      const bool is_unused = std::ranges::none_of(in.dst, [&](Operand result) { return needed[result.index]; });
      if (is_unused && in.is("atom") && !in.has("cas") && !in.has("exch") && !in.has("acquire") && !in.has("acq_rel")) {
        in.name = "red";
        in.dst.clear();
      }
      while (in.kind == Kind::Texture && in.dst.size() > 1 && !needed[in.dst.back().index]) in.dst.pop_back();
      if (!is_removable(in)) continue;
      if (is_unused) {
        retire(in);
      } else if (in.dst.size() == 2 && !needed[in.dst[1].index]) {
        if (std::optional<Instruction> low = low_word_of(in)) replace(in, std::move(*low));
      }
    }
    sweep(block);
  }
}

}  // namespace warpline::isa::lower
