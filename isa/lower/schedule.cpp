// Orders each block: first to need few registers, then to start slow instructions early in those that are left.
#include <algorithm>
#include <numeric>

#include "isa/lower/allocate.h"
#include "isa/lower/dependences.h"
#include "isa/lower/pressure.h"

namespace warpline::isa::lower {
namespace {

constexpr size_t kWindow = 192;   // instructions that are considered at once
constexpr u32 kGuardLatency = 9;  // a guard is needed this much earlier than a source
constexpr u32 kWidestMargin = 3;
// ptxas starts loads early, and what they need, until this many registers are left; anything else, until the second.
constexpr int kLeftByLoads = 2, kLeftByOthers = 8;
constexpr int kLeftAfterLoads = 3;   // so a chain of steps in a crowded block waits for its one spare register
constexpr u32 kEarlyPredicates = 5;  // of the hardware's seven
constexpr u32 kMissLatency = 300;    // what a global load is expected to take
// In the order of urgency it counts for far less, so that a gather's first loads leave registers for its second ones.
constexpr u32 kLoadUrgency = 16;

// Counts the registers in use as instructions are issued, relative to the start of the block.
class Tally {
 public:
  explicit Tally(const Dependences& graph) : graph_(graph) {
    for (const Dependences::Value& value : graph.values) readers_.push_back(value.readers);
  }

  bool is_last_reader(u32 value) const { return readers_[value] == 1; }
  // The change in registers, with results that nothing reads.
  int growth(u32 at) const {
    const Dependences::Node& node = graph_.nodes[at];
    return int(node.results) - int(std::ranges::count_if(node.reads, [&](u32 value) { return is_last_reader(value); }));
  }
  // Returns the registers in use as it writes its results.
  int issue(u32 at) {
    const Dependences::Node& node = graph_.nodes[at];
    for (const u32 value : node.reads) live -= --readers_[value] == 0;
    live += int(node.results - node.unused);
    return live + int(node.unused);
  }
  void undo(u32 at) {
    const Dependences::Node& node = graph_.nodes[at];
    for (const u32 value : node.reads) live += readers_[value]++ == 0;
    live -= int(node.results - node.unused);
  }

  int live = 0;

 private:
  const Dependences& graph_;
  Indices readers_;
};

int peak_of(const Dependences& graph, const Indices& order) {
  Tally tally(graph);
  int peak = 0;
  for (const u32 at : order) peak = std::max(peak, tally.issue(at));
  return peak;
}

// The order as written, except that what fills more registers than it frees waits until it is needed.
Indices lazy_order(const Code& code, const Dependences& graph) {
  Indices order;
  std::vector<bool> placed(code.size());
  const auto place = [&](u32 root) {
    for (std::vector<std::pair<u32, size_t>> path{{root, 0}}; !path.empty();) {
      const auto [at, edge] = path.back();
      if (!placed[at] && edge < graph.nodes[at].after.size()) {
        ++path.back().second;
        path.emplace_back(graph.nodes[at].after[edge].from, 0);
        continue;
      }
      if (!placed[at]) order.push_back(at);
      placed[at] = true;
      path.pop_back();
    }
  };
  Tally tally(graph);
  for (u32 at = 0; at < code.size(); ++at) {
    const u32 freed = std::ranges::count_if(graph.nodes[at].reads, [&](u32 value) {
      const u32 writer = graph.values[value].writer;
      return tally.is_last_reader(value) && (writer == kNowhere || placed[writer]);
    });
    tally.issue(at);
    const bool can_wait = code[at].is_pure() || is_plain_read(code[at]);
    if (!can_wait || (freed > 0 && freed >= graph.nodes[at].results)) place(at);
  }
  for (u32 at = 0; at < code.size(); ++at) place(at);
  return order;
}

// List scheduling. An instruction jumps the queue only if those that it passes still fit in `room` more registers.
class ListScheduler {
 public:
  ListScheduler(const Target& target, const Code& code, const Dependences& graph, int room, bool is_sparing)
      : target_(target),
        code_(code),
        graph_(graph),
        room_(room),
        is_sparing_(is_sparing),
        tally_(graph),
        states_(code.size()),
        loads_left_(std::ranges::count_if(code, is_slow_load)) {
    for (u32 at = code.size(); at-- > 0;) {
      State& state = states_[at];
      state.blockers = graph.nodes[at].after.size();
      state.leads_to_load = is_slow_load(code[at]) || state.leads_to_load;
      if (!code[at].dst.empty()) state.height = std::max(state.height, latency(at, kLoadUrgency));
      for (const Dependences::Edge edge : graph.nodes[at].after) {
        const auto delay = [&](u32 cycles) {
          return edge.needs_result ? cycles + (edge.is_guard ? kGuardLatency : 0) : 1;
        };
        State& earlier = states_[edge.from];
        earlier.followers.emplace_back(at, delay(latency(edge.from, kMissLatency)));
        earlier.height = std::max(earlier.height, state.height + delay(latency(edge.from, kLoadUrgency)));
        earlier.leads_to_load |= edge.needs_result && state.leads_to_load;
        earlier.testers += tests_predicate(edge);
      }
    }
  }

  Indices run() {
    Indices order;
    for (u32 next = 0; order.size() < code_.size();) {
      while (window_.size() < kWindow && next < code_.size()) window_.push_back(next++);
      const size_t chosen = choose();
      order.push_back(window_[chosen]);
      window_.erase(window_.begin() + chosen);
      issue(order.back());
    }
    return order;
  }

 private:
  struct State {
    std::vector<std::pair<u32, u32>> followers;  // with the cycles that each must wait
    u32 blockers = 0, height = 0;
    u32 testers = 0;  // of the predicate that it sets, which have not issued
    u64 ready = 0;
    bool leads_to_load = false;
  };

  u32 latency(u32 at, u32 of_load) const {
    return may_miss(code_[at]) ? of_load : target_.latency[static_cast<size_t>(code_[at].unit)];
  }

  bool tests_predicate(Dependences::Edge edge) const {
    return edge.needs_result && code_[edge.from].dst[0].is_predicate();
  }

  u64 start_of(u32 at) const {
    return std::max({now_, states_[at].ready, unit_free_[static_cast<size_t>(code_[at].unit)]});
  }

  int room_for(u32 at) const {
    if (!is_sparing_) return room_;
    if (loads_left_ == 0) return room_ - kLeftAfterLoads;
    return room_ - (states_[at].leads_to_load ? kLeftByLoads : kLeftByOthers);
  }

  size_t choose() {
    candidates_.clear();
    for (size_t place = 0; place < window_.size(); ++place) {
      const State& state = states_[window_[place]];
      const bool lacks_predicate = state.testers > 0 && predicates_ >= kEarlyPredicates;
      if (state.blockers == 0 && !lacks_predicate) candidates_.emplace_back(place, tally_.growth(window_[place]));
    }
    const auto rank = [&](size_t place) {
      return std::pair(start_of(window_[place]), ~states_[window_[place]].height);
    };
    size_t best = 0, passed = 0;
    int peak = tally_.live;
    for (const auto& [place, growth] : candidates_) {
      if (rank(place) >= rank(best)) continue;
      for (; growth > 0 && passed < place && peak < room_; ++passed)
        peak = std::max(peak, tally_.issue(window_[passed]));
      if (growth <= 0 || peak + growth <= room_for(window_[place])) best = place;
    }
    while (passed > 0) tally_.undo(window_[--passed]);
    return best;
  }

  void issue(u32 at) {
    const Instruction& in = code_[at];
    const u64 start = start_of(at);
    const u32 interval = in.unit == Unit::Single ? 1 : (in.unit == Unit::Transcendental ? 8 : 2);
    unit_free_[static_cast<size_t>(in.unit)] = start + interval * in.passes;
    now_ = start + 1;
    tally_.issue(at);
    loads_left_ -= is_slow_load(in);
    predicates_ += states_[at].testers > 0;
    for (const Dependences::Edge edge : graph_.nodes[at].after) {
      if (tests_predicate(edge) && --states_[edge.from].testers == 0) --predicates_;
    }
    for (const auto& [follower, delay] : states_[at].followers) {
      --states_[follower].blockers;
      states_[follower].ready = std::max(states_[follower].ready, start + delay);
    }
  }

  const Target& target_;
  const Code& code_;
  const Dependences& graph_;
  const int room_;
  const bool is_sparing_;
  Tally tally_;
  std::vector<State> states_;
  size_t loads_left_;
  u32 predicates_ = 0;
  Indices window_;
  std::vector<std::pair<size_t, int>> candidates_;
  std::array<u64, kUnitCount> unit_free_{};
  u64 now_ = 0;
};

void reorder(Code& code, const Indices& order) {
  Code result;
  result.reserve(code.size());
  for (const u32 at : order) result.push_back(std::move(code[at]));
  code = std::move(result);
}

void save_registers(Context& context) {
  std::vector<BasicBlock>& blocks = context.function.blocks;
  const Liveness liveness(context.function, FlowGraph(context.function));
  const bool spills = std::ranges::max(block_pressures(context, liveness)) > context.register_limit;
  for (u32 block = 0; block < blocks.size(); ++block) {
    Code& code = blocks[block].code;
    const Dependences graph(context, code, liveness.out[block]);
    Indices written(code.size());
    std::iota(written.begin(), written.end(), 0);
    const Indices lazy = lazy_order(code, graph);
    if (peak_of(graph, lazy) < peak_of(graph, written) + (spills ? 0 : 1)) reorder(code, lazy);
  }
}

}  // namespace

void schedule(Context& context) {
  save_registers(context);
  std::vector<BasicBlock>& blocks = context.function.blocks;
  // Computing values again pays if it spares spills, or meets a budget that ptxas is known to have met.
  const u32 budget = context.known_registers ? register_target(context, 0) : context.register_limit;
  if (pressure_of(context) > budget) recompute_cheap_values(context, budget);
  const u32 pressure = pressure_of(context), target = register_target(context, pressure);
  // Code that will spill is scheduled afterwards: the order as written keeps a value's uses close together.
  if (pressure > context.register_limit) return;
  const std::vector<BasicBlock> frugal = blocks;
  // The allocator may need a few more registers than are ever live at once.
  for (u32 margin = 0;; ++margin, blocks = frugal) {
    hide_latencies(context, target - margin, true);
    if (margin == kWidestMargin || pressure + margin >= target || registers_needed(context) <= target) return;
  }
}

void hide_latencies(Context& context, u32 registers, bool is_sparing) {
  std::vector<BasicBlock>& blocks = context.function.blocks;
  const Liveness liveness(context.function, FlowGraph(context.function));
  const std::vector<bool> is_vector = vector_variables(context);
  for (u32 block = 0; block < blocks.size(); ++block) {
    Code& code = blocks[block].code;
    if (code.size() < 2) continue;
    const Dependences graph(context, code, liveness.out[block]);
    const int live_in = std::ranges::count_if(liveness.in[block], [&](u32 variable) { return is_vector[variable]; });
    reorder(code, ListScheduler(context.target, code, graph, int(registers) - live_in, is_sparing).run());
  }
}

// Moves, sums and left shifts can also be done as multiply-adds, so they go to whichever unit has less to do.
void balance_units(Context& context) {
  const auto is_flexible = [&](const Instruction& in) {
    if (in.unit != Unit::Integer || in.dst.size() != 1 || !in.dst[0].is_register()) return false;
    const bool shifts_left = in.is("shl") && context.value_of(in.src[1]);
    return in.is("mov") || in.is("number") || in.is("dup") ||
           ((in.is("add") || in.is("sub") || in.is("neg") || shifts_left) && is_integer(in.type));
  };
  for (BasicBlock& block : context.function.blocks) {
    int lead = 0;  // of the integer unit, in half passes
    for (const Instruction& in : block.code) {
      if (in.unit == Unit::Integer && !is_flexible(in)) lead += 2 * in.passes;
      if (in.unit == Unit::Multiply) lead -= 2 * in.passes;
      if (in.unit == Unit::Single) lead -= in.passes;
    }
    for (Instruction& in : block.code) {
      if (!is_flexible(in)) continue;
      if (lead > 0) in.unit = Unit::Multiply;
      lead += lead > 0 ? -2 : 2;
    }
  }
}

}  // namespace warpline::isa::lower
