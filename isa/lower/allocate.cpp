// Linear scan: in order of their first appearance, variables take the first register that is free all their life.
#include "isa/lower/allocate.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "isa/lower/calls.h"
#include "isa/lower/edit.h"
#include "isa/lower/pressure.h"

namespace warpline::isa::lower {
namespace {

// A memory instruction reads its registers some time after it issues. While there are registers to spare, ptxas does
// not reuse them for about this many instructions.
constexpr u32 kLongestLinger = 16;
// Once it has to spill, ptxas spills a few values more, so that reloads can start ahead of their uses: up to the first
// number, and one more for every so many that do not fit.
constexpr u32 kReloadsInFlight = 5, kSpillsPerExtra = 10, kMostInFlight = 9;

// Instruction n reads at time 2n and writes at 2n + 1.
struct Span {
  u32 begin, end;
};

struct Life {
  Operand variable;
  std::vector<Span> spans;  // the last first
  bool crosses_call = false;
  std::vector<std::pair<u32, u32>> partners;  // the other two of each three registers that are read together
  u32 copy_of = 0;
  u32 color = kNowhere;
};

void note_preferences(const Context& context, const Instruction& in, std::vector<Life>& lives) {
  if (is_copy(in) && in.src[0].is_variable()) lives[in.dst[0].index].copy_of = in.src[0].index;
  if (in.src.size() != 3 || !std::ranges::all_of(in.src, [&](Operand use) { return context.is_vector(use); })) return;
  for (u32 i = 0; i < 3; ++i)
    lives[in.src[i].index].partners.emplace_back(in.src[(i + 1) % 3].index, in.src[(i + 2) % 3].index);
}

std::vector<Life> find_lives(const Context& context, u32 linger) {
  const Function& function = context.function;
  const Liveness liveness(function, FlowGraph(function));
  std::vector<Life> lives(function.variable_count);
  u32 time = 0;
  for (const BasicBlock& block : function.blocks) time += 2 * block.code.size();
  for (u32 block = function.blocks.size(); block-- > 0;) {
    const Code& code = function.blocks[block].code;
    const u32 start = time - 2 * code.size(), stop = time;
    const auto live_until = [&](u32 variable, u32 end) {
      std::vector<Span>& spans = lives[variable].spans;
      if (spans.empty() || spans.back().begin > end) spans.push_back({start, end});
      spans.back().begin = start;
    };
    for (const u32 variable : liveness.out[block]) {
      if (!code.empty()) live_until(variable, time);
      lives[variable].crosses_call |= !code.empty() && code.back().kind == Kind::Call;
    }
    for (const Instruction& in : std::views::reverse(code)) {
      time -= 2;
      // A word that is loaded but never read is busy until the others are first needed.
      u32 needed = kNowhere;
      for (const Operand result : in.dst) {
        const std::vector<Span>& spans = lives[result.index].spans;
        if (!spans.empty() && spans.back().begin <= time + 1) needed = std::min(needed, spans.back().end);
      }
      for (const Operand result : in.dst) {
        std::vector<Span>& spans = lives[result.index].spans;
        if (spans.empty()) spans.push_back({0, in.is_access() && needed != kNowhere ? needed : time + 2});
        live_until(result.index, time + 2);
        spans.back().begin = time + 1;
      }
      const u32 read_by = std::min(time + 1 + (in.is_access() ? 2 * linger : 0), stop);
      for_each_needed(in, [&](Operand use) { live_until(use.index, read_by); });
      for_each_variable(in, [&](Operand operand) { lives[operand.index].variable = plain(operand); });
      note_preferences(context, in, lives);
    }
  }
  return lives;
}

// The registers of one kind, and when each is taken.
class Timetable {
 public:
  u32 size() const { return taken_.size(); }

  bool is_free(u32 color, const Life& life) {
    if (color >= size()) return true;
    std::map<u32, u32>& taken = taken_[color];
    while (!taken.empty() && taken.begin()->first <= life.spans.back().begin) taken.erase(taken.begin());
    return std::ranges::all_of(std::views::reverse(life.spans), [&](Span span) {
      const auto next = taken.upper_bound(span.begin);
      return next == taken.end() || next->second >= span.end;
    });
  }

  void take(u32 color, Life& life) {
    taken_.resize(std::max(size(), color + 1));
    for (const Span span : life.spans) taken_[color][span.end] = span.begin;
    life.color = color;
  }

 private:
  std::vector<std::map<u32, u32>> taken_;  // from the end of each span to its beginning
};

class Coloring {
 public:
  // Below `plenty`, the bank matters more than a low number.
  Coloring(const Context& context, RegisterCounts callees, u32 plenty, u32 linger = 0)
      : context_(context), lives_(find_lives(context, linger)) {
    std::vector<Life*> order;
    for (Life& life : lives_) {
      if (!life.spans.empty()) order.push_back(&life);
    }
    std::ranges::stable_sort(order, {}, [](const Life* life) { return life->spans.back().begin; });
    Timetable vector, predicate, uniform;
    for (Life* life : order) {
      if (life->variable.is_predicate()) {
        choose(predicate, *life, callees.predicate, 0);
      } else if (context.is_uniform(life->variable)) {
        choose(uniform, *life, callees.uniform, 0);
      } else {
        choose(vector, *life, callees.vector, plenty);
      }
    }
    counts = {std::max(callees.vector, vector.size()), std::max(callees.predicate, predicate.size()),
              std::max(callees.uniform, uniform.size())};
  }

  void apply(Function& function) const {
    for (BasicBlock& block : function.blocks) {
      for (Instruction& in : block.code) {
        for_each_variable(in, [&](Operand& operand) {
          const u32 first = operand.is_predicate() ? 1 : (context_.is_uniform(operand) ? kUniformRows : 0);
          operand.index = first + lives_[operand.index].color;
        });
        if (in.is("undef") || (is_copy(in) && in.dst[0] == in.src[0])) retire(in);
      }
      sweep(block);
    }
  }

  RegisterCounts counts;

 private:
  std::vector<u32> bank_penalties(const Life& life) const {
    const u32 banks = context_.target.register_banks;
    std::vector<u32> penalties(banks);
    for (const auto& [first, second] : life.partners) {
      const u32 a = std::min(lives_[first].color, lives_[second].color),
                b = std::max(lives_[first].color, lives_[second].color);
      if (a != kNowhere) penalties[a % banks] += b == kNowhere ? 1 : (a != b && a % banks == b % banks ? 4 : 0);
    }
    return penalties;
  }

  void choose(Timetable& table, Life& life, u32 first_safe_from_calls, u32 plenty) const {
    const u32 first = life.crosses_call ? first_safe_from_calls : 0;
    const Life& source = lives_[life.copy_of];
    const bool can_share = source.color != kNowhere && source.color >= first &&
                           context_.is_uniform(source.variable) == context_.is_uniform(life.variable);
    if (can_share && table.is_free(source.color, life)) return table.take(source.color, life);
    const std::vector<u32> penalties = bank_penalties(life);
    const auto penalty = [&](u32 color) { return penalties[color % penalties.size()]; };
    u32 best = first;
    while (!table.is_free(best, life)) ++best;
    for (u32 color = best + 1; color < plenty && penalty(best) > 0; ++color) {
      if (penalty(color) < penalty(best) && table.is_free(color, life)) best = color;
    }
    table.take(best, life);
  }

  const Context& context_;
  std::vector<Life> lives_;
};

}  // namespace

u32 registers_needed(const Context& context) { return Coloring(context, {}, 0).counts.vector; }

RegisterCounts allocate_registers(Context& context, RegisterCounts callees, bool is_recursive) {
  Function& function = context.function;
  const u32 limit = std::max(context.register_limit, callees.vector), pressure = pressure_of(context);
  RegisterCounts counts;
  const auto fits = [&](u32 most, u32 plenty, u32 linger = 0) {
    const Coloring coloring(context, callees, plenty, linger);
    counts = coloring.counts;
    if (counts.vector <= most) coloring.apply(function);
    return counts.vector <= most;
  };
  const bool may_fit = pressure <= limit && !is_recursive;
  const u32 target = register_target(context, pressure);
  for (u32 linger = kLongestLinger; may_fit && linger > 0; linger /= 2) {
    if (pressure < target && fits(target, pressure, linger)) return counts;
  }
  if (may_fit && (fits(target, pressure) || fits(limit, 0))) return counts;
  if (is_recursive) save_around_calls(function, context.kernel.constants);
  if (is_recursive && pressure <= limit && fits(limit, 0)) return counts;

  // A variable keeps one register in all its blocks, so it may take more registers than are ever live at once.
  const Function unspilled = function;
  const u32 overflow = pressure - std::min(pressure, limit);
  const u32 in_flight = std::min({overflow, kReloadsInFlight + overflow / kSpillsPerExtra, kMostInFlight, limit / 2});
  for (u32 fewer = 0, step = 0;; fewer += 1 + step++ / 3) {
    const auto less = [&](u32 count, u32 taken) { return count - std::min(count, taken + fewer); };
    const u32 registers = less(limit, in_flight);
    spill(context, registers, less(limit, callees.vector));
    const Function spilled = function;
    for (u32 margin = 0; margin <= in_flight + 2; ++margin) {
      hide_latencies(context, less(limit, margin));
      if (fits(registers ? limit : kNowhere, 0)) return counts;
      function = spilled;
    }
    function = unspilled;
  }
}

}  // namespace warpline::isa::lower
