#include "isa/lower/values.h"

#include <algorithm>

namespace warpline::isa::lower {

Indices count_writes(const Function& function) {
  Indices writes(function.variable_count);
  for_each_instruction(function, [&](const Instruction& in) {
    for (const Operand result : in.dst) ++writes[result.index];
  });
  return writes;
}

size_t Values::Same::operator()(const Known& known) const {
  u64 hash = std::hash<std::string_view>()(known.in->name) + known.in->immediate;
  for (const Operand source : known.in->src) hash = split_mix(hash, u64{source.index} * 4 + u64(source.bank));
  return hash;
}

bool Values::Same::operator()(const Known& a, const Known& b) const {
  const auto key = [](const Instruction& in) {
    return std::tie(in.name, in.src, in.execute, in.inner, in.type, in.source_type, in.modifiers, in.immediate,
                    in.unit);
  };
  return key(*a.in) == key(*b.in) && a.in->dst.size() == b.in->dst.size();
}

Values::Values(Context& of_context, Rules rules)
    : context(of_context),
      rules_(rules),
      dominators_(FlowGraph(context.function)),
      writes_(count_writes(context.function)),
      aliases_(writes_.size()),
      writers_(writes_.size()) {}

void Values::run() {
  std::vector<BasicBlock>& blocks = context.function.blocks;
  std::vector<size_t> sizes(blocks.size());
  for (const u32 block : dominators_.preorder) {
    block_ = block;
    const size_t before = built_.size();
    for (Instruction& in : std::exchange(blocks[block].code, {})) {
      origin_ = in.origin;
      add(std::move(in));
    }
    sizes[block] = built_.size() - before;
  }
  for (const u32 block : dominators_.preorder) {
    blocks[block].code.reserve(sizes[block]);
    for (size_t i = 0; i < sizes[block]; ++i, built_.pop_front()) blocks[block].code.push_back(std::move(built_[0]));
    sweep(blocks[block]);
  }
}

Operand Values::resolve(Operand use) const {
  return aliases_[use.index] ? with_signs_of(use, *aliases_[use.index]) : use;
}

bool Values::owns_results(const Instruction& in) const {
  return !in.is_guarded() && std::ranges::all_of(in.dst, [&](Operand result) { return writes_[result.index] == 1; });
}

void Values::add(Instruction in) {
  for_each_read(in, [&](Operand& use) { use = resolve(use); });
  if (rules_ && rules_(*this, in)) retire(in);
  Instruction& placed = built_.emplace_back(std::move(in));
  if (!owns_results(placed)) return;
  if (is_movable(placed)) {
    const auto earlier = known_.find({&placed, block_});
    if (earlier != known_.end() && dominators_.dominates(earlier->block, block_)) {
      set(placed, earlier->in->dst);
      return retire(placed);
    }
    // Blocks come in the order of the dominator tree, so an earlier one that is of no use now never will be.
    if (earlier != known_.end()) known_.erase(earlier);
    known_.insert({&placed, block_});
  }
  for (const Operand result : placed.dst) writers_[result.index] = &placed;
}

const Instruction* Values::writer(Operand word) const {
  return word.is_variable() && word.is_plain() ? writers_[word.index] : nullptr;
}

const Instruction* Values::producer(Operand word) const {
  const Instruction* in = writer(word);
  return in && in->dst.size() == 1 && is_movable(*in) ? in : nullptr;
}

const Instruction* Values::producer(Operand low, Operand high) const {
  const Instruction* in = writer(low);
  return in && in->dst.size() == 2 && in->dst[0] == low && in->dst[1] == high && is_movable(*in) ? in : nullptr;
}

std::optional<u64> Values::value_of(Operand low, Operand high) const {
  const std::optional<u32> a = context.value_of(low), b = context.value_of(high);
  return a && b ? std::optional(join_words(*a, *b)) : std::nullopt;
}

Operands Values::emit(std::string_view opcode, u32 words, Operands src) {
  Operands results(words);
  for (Operand& result : results) result = context.function.new_register();
  writes_.resize(context.function.variable_count, 1);
  aliases_.resize(writes_.size());
  writers_.resize(writes_.size());
  Instruction in = make(opcode, results, std::move(src));
  in.origin = origin_;
  add(std::move(in));
  for (Operand& result : results) result = resolve(result);
  return results;
}

bool Values::set(const Instruction& in, const Operands& values) {
  for (size_t word = 0; word < in.dst.size(); ++word) aliases_[in.dst[word].index] = values[word];
  return true;
}

void share_equal_values(Context& context) { Values(context, nullptr).run(); }

}  // namespace warpline::isa::lower
