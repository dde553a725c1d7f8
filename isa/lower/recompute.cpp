// Where registers are short, a value that follows cheaply from constants and the thread's number is not kept, but
// computed again for each use.
#include <algorithm>
#include <unordered_map>

#include "isa/lower/pressure.h"
#include "isa/lower/values.h"

namespace warpline::isa::lower {
namespace {

constexpr u32 kMostSteps = 6, kMostStepsInLoop = 2;
constexpr size_t kReach = 16;  // a copy serves the uses that follow this closely

class Recomputer {
 public:
  Recomputer(Context& context, u32 registers)
      : context_(context), function_(context.function), shape_(function_), values_(function_.variable_count) {
    const Indices writes = count_writes(function_);
    const Liveness liveness(function_, shape_.graph);
    const Indices pressures = block_pressures(context, liveness);
    for (const u32 block : shape_.dominators.preorder) {
      const bool is_crowded = pressures[block] > registers;
      for (const u32 variable : liveness.in[block]) values_[variable].is_in_the_way |= is_crowded;
      for (const Instruction& in : function_.blocks[block].code) {
        for (const Operand result : in.dst) values_[result.index].is_in_the_way |= is_crowded;
        if (std::ranges::all_of(in.dst, [&](Operand result) { return writes[result.index] == 1; })) note(in);
      }
    }
  }

  void run() {
    for (u32 block = 0; block < shape_.graph.size(); ++block) {
      const u32 most = shape_.loops.depth(block) ? kMostStepsInLoop : kMostSteps;
      copies_.clear();
      for (Instruction& in : function_.blocks[block].code) {
        for_each_read(in, [&](Operand& use) {
          const Value& value = values_[use.index];
          if (context_.is_vector(use) && value.is_in_the_way && value.steps <= most) use.index = fresh_copy(use.index);
        });
        for (const Operand result : in.dst) copies_[result.index] = {result.index, code_.size()};
        code_.push_back(std::move(in));
      }
      function_.blocks[block].code = std::exchange(code_, {});
    }
    remove_dead_code(function_);
  }

 private:
  struct Value {
    u32 steps = kMostSteps + 1;  // to compute it again; 0 if it is always at hand
    u32 recipe = 0;
    bool is_in_the_way = false;
  };
  struct Copy {
    u32 variable;
    size_t last_used;
  };

  void note(const Instruction& in) {
    if (!in.dst.empty() && context_.is_uniform(in.dst[0])) {
      for (const Operand result : in.dst) values_[result.index].steps = 0;
      return;
    }
    if (!is_movable(in) || in.unit == Unit::Double || in.unit == Unit::Transcendental) return;
    u32 steps = 1, previous = kNowhere;
    for_each_read(in, [&](Operand use) {
      const Value& source = values_[use.index];
      if (source.steps > kMostSteps || std::exchange(previous, source.recipe) != source.recipe) steps += source.steps;
    });
    if (steps > kMostSteps) return;
    recipes_.push_back(in);
    recipes_.back().ptx_count = 0;
    for (const Operand result : in.dst) {
      values_[result.index].steps = steps;
      values_[result.index].recipe = recipes_.size();
    }
  }

  u32 fresh_copy(u32 variable) {
    if (values_[variable].steps == 0) return variable;
    const auto known = copies_.find(variable);
    if (known == copies_.end() || code_.size() - known->second.last_used > kReach) {
      Instruction again = recipes_[values_[variable].recipe - 1];
      for_each_read(again, [&](Operand& use) { use.index = fresh_copy(use.index); });
      for (Operand& result : again.dst) {
        const u32 original = std::exchange(result, function_.new_like(result)).index;
        copies_[original] = {result.index, code_.size()};
      }
      code_.push_back(std::move(again));
    }
    Copy& copy = copies_.at(variable);
    copy.last_used = code_.size();
    return copy.variable;
  }

  Context& context_;
  Function& function_;
  const Shape shape_;
  std::vector<Value> values_;
  Code recipes_, code_;
  std::unordered_map<u32, Copy> copies_;
};

}  // namespace

void recompute_cheap_values(Context& context, u32 registers) { Recomputer(context, registers).run(); }

}  // namespace warpline::isa::lower
