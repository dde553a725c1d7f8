// Leaves single assignment: the two sides of a copy become one variable wherever their values do not overlap.
#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "isa/lower/edit.h"
#include "isa/lower/liveness.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

using Sets = boost::disjoint_sets_with_storage<>;

// Computes a loop's next value as late as possible, so that the last one is dead by then and they share a register.
void delay_next_values(BasicBlock& block) {
  Code& code = block.code;
  std::unordered_map<u32, u32> first_use, writes;
  for (u32 at = 0; at < code.size(); ++at) {
    for_each_read(code[at], [&](Operand use) { first_use.try_emplace(use.index, at); });
    for (const Operand result : code[at].dst) ++writes[result.index];
  }
  std::unordered_map<u32, Code> waiting;  // by the place of their first use
  Code result;
  result.reserve(code.size());
  for (u32 at = 0; at < code.size(); ++at) {
    if (const auto due = waiting.find(at); due != waiting.end()) {
      std::ranges::move(due->second, std::back_inserter(result));
    }
    Instruction& in = code[at];
    u32 use = kNowhere;
    const bool steps = (in.is("add") || in.is("sub")) && is_integer(in.type) && !in.is_guarded();
    if (steps && !in.src.back().is_register() && writes[in.dst[0].index] == 1) {
      for (const Operand word : in.dst) use = std::min(use, first_use.try_emplace(word.index, kNowhere).first->second);
    }
    (use == kNowhere ? result : waiting[use]).push_back(std::move(in));
  }
  code = std::move(result);
}

class Coalescer {
 public:
  explicit Coalescer(Context& context)
      : context_(context),
        function_(context.function),
        families_(function_.variable_count),
        merged_(function_.variable_count),
        is_copied_(function_.variable_count),
        conflicts_(function_.variable_count),
        values_(function_.variable_count),
        next_value_(function_.variable_count) {}

  void run() {
    const Shape shape(function_);
    std::vector<std::pair<u32, const Instruction*>> copies;
    for (u32 block = 0; block < shape.graph.size(); ++block) {
      for (const Instruction& in : function_.blocks[block].code) {
        if (!is_copy(in) || !in.src[0].is_variable()) continue;
        if (context_.is_uniform(in.src[0]) != context_.is_uniform(in.dst[0])) continue;
        copies.emplace_back(shape.loops.depth(block), &in);
        families_.union_set(in.src[0].index, in.dst[0].index);
        is_copied_[in.src[0].index] = is_copied_[in.dst[0].index] = true;
      }
    }
    find_conflicts(Liveness(function_, shape.graph));
    std::ranges::stable_sort(copies, std::greater(), [](const auto& copy) { return copy.first; });
    for (const auto& [depth, copy] : copies) try_to_merge(copy->dst[0].index, copy->src[0].index);

    for (BasicBlock& block : function_.blocks) {
      for (Instruction& in : block.code) {
        for_each_variable(in, [&](Operand& operand) { operand.index = merged_.find_set(operand.index); });
        if (is_copy(in) && in.dst[0] == in.src[0]) retire(in);
      }
      sweep(block);
    }
  }

 private:
  // Numbers the values of a block, so that a copy has its source's. Returns the number that each result displaced.
  Indices number_values(const Code& code) {
    Indices displaced;
    for (const Instruction& in : code) {
      for (const Operand result : in.dst) {
        const u32 value = is_copy(in) && in.src[0].is_variable() ? values_[in.src[0].index] : next_value_++;
        displaced.push_back(std::exchange(values_[result.index], value));
      }
    }
    return displaced;
  }

  // Two variables conflict if one is written while the other holds a different value. Only those that a chain of
  // copies links could ever be merged, so only their conflicts matter.
  void find_conflicts(const Liveness& liveness) {
    std::iota(values_.begin(), values_.end(), 0);
    for (u32 block = 0; block < function_.blocks.size(); ++block) {
      std::unordered_map<u32, Indices> live;  // by family
      const auto revive = [&](u32 variable) {
        if (!is_copied_[variable]) return;
        Indices& family = live[families_.find_set(variable)];
        if (std::ranges::find(family, variable) == family.end()) family.push_back(variable);
      };
      std::ranges::for_each(liveness.out[block], revive);
      Indices displaced = number_values(function_.blocks[block].code);
      for (const Instruction& in : std::views::reverse(function_.blocks[block].code)) {
        for (const Operand result : in.dst) revive(result.index);
        for (const Operand result : std::views::reverse(in.dst)) {
          if (is_copied_[result.index]) note_write(result.index, live[families_.find_set(result.index)]);
          values_[result.index] = displaced.back();
          displaced.pop_back();
        }
        for_each_needed(in, [&](Operand use) { revive(use.index); });
      }
    }
  }

  void note_write(u32 variable, Indices& live) {
    std::erase(live, variable);
    for (const u32 other : live) {
      if (values_[other] == values_[variable]) continue;
      conflicts_[other].push_back(variable);
      conflicts_[variable].push_back(other);
    }
  }

  void try_to_merge(u32 first, u32 second) {
    u32 a = merged_.find_set(first), b = merged_.find_set(second);
    if (conflicts_[a].size() < conflicts_[b].size()) std::swap(a, b);
    if (a == b || std::ranges::any_of(conflicts_[b], [&](u32 other) { return merged_.find_set(other) == a; })) return;
    Indices both = std::move(conflicts_[a]);
    both.insert(both.end(), conflicts_[b].begin(), conflicts_[b].end());
    merged_.link(a, b);
    conflicts_[merged_.find_set(a)] = std::move(both);
  }

  Context& context_;
  Function& function_;
  Sets families_, merged_;
  std::vector<bool> is_copied_;
  std::vector<Indices> conflicts_;
  Indices values_;
  u32 next_value_;
};

}  // namespace

void leave_ssa(Context& context) {
  for (BasicBlock& block : context.function.blocks) delay_next_values(block);
  for_each_instruction(context.function, [](Instruction& in) {
    if (in.is("keep") || in.is("phi")) in.name = "mov";
  });
  Coalescer(context).run();
  simplify_branches(context.function);
}

}  // namespace warpline::isa::lower
