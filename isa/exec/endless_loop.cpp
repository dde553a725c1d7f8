#include "isa/exec/endless_loop.h"

#include <map>
#include <set>

#include "isa/base/errors.h"

namespace warpline::isa {
namespace {

// Beyond these the code is no spin loop.
constexpr u32 kMostSteps = 1 << 14, kMostPlaces = 256;

// What is known of the lanes that can be at one instruction.
struct State {
  LaneMask lanes = 0;
  std::vector<Row> registers;
  std::vector<LaneMask> predicates;
  std::vector<LaneMask> known_registers, known_predicates;

  LaneMask& known(Operand variable) {
    return (variable.is_predicate() ? known_predicates : known_registers)[variable.index];
  }

  // Takes in `more` lanes of another state. Returns whether that adds a lane or loses a value.
  bool absorb(const State& other, LaneMask more) {
    const LaneMask fresh = more & ~lanes;
    bool has_changed = fresh != 0;
    const auto weaken = [&](LaneMask& known, LaneMask known_there, LaneMask equal) {
      const LaneMask lost = more & lanes & known & ~(known_there & equal);
      known = (known & ~lost & ~fresh) | (known_there & fresh);
      has_changed |= lost != 0;
    };
    for (size_t i = 0; i < registers.size(); ++i) {
      LaneMask equal = 0;
      for (u32 lane = 0; lane < kWarpLanes; ++lane) {
        equal |= all_if(registers[i][lane] == other.registers[i][lane]) & kLaneBit[lane];
      }
      weaken(known_registers[i], other.known_registers[i], equal);
      merge(registers[i], other.registers[i], fresh);
    }
    for (size_t i = 0; i < predicates.size(); ++i) {
      weaken(known_predicates[i], other.known_predicates[i], ~(predicates[i] ^ other.predicates[i]));
      predicates[i] = (predicates[i] & ~fresh) | (other.predicates[i] & fresh);
    }
    lanes |= more;
    return has_changed;
  }
};

class Prover {
 public:
  Prover(const Warp& warp, bool barriers_open)
      : watch_(*warp.watch),
        start_(watch_.loop ? *watch_.loop : Snapshot(warp)),
        program_(*warp.launch->program),
        barriers_open_(barriers_open),
        scratch_{.banks = warp.banks,
                 .flow = start_.flow,
                 .block = warp.block,
                 .launch = warp.launch,
                 .clock = warp.clock,
                 .index = warp.index,
                 .core = warp.core,
                 .slot = warp.slot,
                 .exchange = std::make_unique<std::array<Row, 2>>()} {}

  LoopVerdict prove() {
    const Flow& flow = start_.flow;
    const State initial{.registers = start_.registers,
                        .predicates = start_.predicates,
                        .known_registers = std::vector(start_.registers.size(), kAllLanes),
                        .known_predicates = std::vector(start_.predicates.size(), kAllLanes)};
    reach(flow.pc(), initial, flow.active());
    if (!explore()) return {};
    if (lets_others_run_ || !flow.can_run()) {
      for (const Path& path : flow.inactive()) {
        // Only what would end the proof can release these.
        if (path.wait == Path::Wait::Cluster || path.wait == Path::Wait::Registers) continue;
        reach(path.pc, initial, path.lanes);
      }
      if (!explore()) return {};
    }
    // Lanes could also meet at different collective instructions, which the proof does not follow.
    for (const auto& [pc, members] : unmet_) {
      if (members && !(members & ~at_collective_)) return {};
    }
    const bool reaches_barrier = at_barrier_ == flow.alive();
    return {true, reaches_barrier, reaches_barrier && is_barrier_counted_};
  }

 private:
  void reach(u32 pc, const State& state, LaneMask lanes) {
    if (!lanes) return;
    const auto [entry, is_new] = states_.try_emplace(pc, state);
    if (is_new) entry->second.lanes = 0;
    if (entry->second.absorb(state, lanes)) pending_.insert(pc);
  }

  // Returns false as soon as a lane may do something other than wait.
  bool explore() {
    while (!pending_.empty()) {
      u32 pc = pending_.extract(pending_.begin()).value();
      state_ = states_[pc];
      scratch_.banks[0] = state_.registers.data();
      scratch_.predicates = state_.predicates.data();
      do {
        lets_others_run_ |= pc == start_.flow.meeting_point();
        if (++steps_ > kMostSteps || states_.size() > kMostPlaces || !step(pc++)) return false;
      } while (state_.lanes && !is_confluence(pc));
      reach(pc, state_, state_.lanes);
    }
    return true;
  }

  // Lanes that come to a collective by different ways must be looked at together.
  bool is_confluence(u32 pc) const { return program_.code[pc].kind == Kind::Collective; }

  LaneMask known(Operand operand) { return operand.is_variable() ? state_.known(operand) : kAllLanes; }

  LaneMask known_sources(const Instruction& in) {
    LaneMask lanes = kAllLanes;
    for (const Operand source : in.src) lanes &= known(source);
    return lanes;
  }

  // Of the `lanes` that may have run the instruction, only the `certain` ones have known results.
  void set_results(const Instruction& in, LaneMask lanes, LaneMask certain) {
    for (const Operand result : in.dst) state_.known(result) = (state_.known(result) & ~lanes) | (certain & lanes);
  }

  bool step(u32 pc) {
    const Instruction& in = program_.code[pc];
    const LaneMask sure = state_.lanes & known(in.guard) & scratch_.predicate(in.guard);
    const LaneMask lanes = sure | (state_.lanes & ~known(in.guard)), certain = sure & known_sources(in);
    if (!lanes) return true;
    if (in.needs_whole_warp()) return false;
    switch (in.kind) {
      case Kind::Compute:
        if (in.is_pure()) in.execute(in, scratch_, lanes);
        set_results(in, lanes, in.is_pure() && !in.crosses_lanes() ? certain : 0);
        return true;
      case Kind::Branch:
        lets_others_run_ |= in.may_spin && scratch_.launch->independent_threads;
        reach(in.targets[0], state_, lanes);
        reach(pc + 1, state_, state_.lanes & ~sure);
        state_.lanes = 0;
        return in.src.empty();
      case Kind::Barrier: return meet_block(in, lanes, sure);
      case Kind::Collective: return meet_lanes(pc, lanes, certain);
      case Kind::Load:
      case Kind::Store:
      case Kind::Atomic: return touch_memory(in, lanes, certain);
      case Kind::Yield: lets_others_run_ |= scratch_.launch->independent_threads; return true;
      case Kind::Sleep:
      case Kind::Prefetch:
      case Kind::Fence: return true;
      default: return false;
    }
  }

  bool meet_block(const Instruction& in, LaneMask lanes, LaneMask sure) {
    lets_others_run_ = true;
    at_barrier_ |= lanes;
    is_barrier_counted_ |= program_.constants.literal_value(in.src[1]) != 0U;
    if (!barriers_open_) state_.lanes &= ~sure;
    return !barriers_open_ || in.dst.empty();
  }

  bool meet_lanes(u32 pc, LaneMask lanes, LaneMask certain) {
    const Instruction& in = program_.code[pc];
    if (lanes & ~known(in.src.back())) return false;
    const Row& masks = scratch_.row(in.src.back());
    const LaneMask present = state_.lanes;
    at_collective_ |= lanes;
    unmet_[pc] = 0;
    for (const u32 lane : Bits(lanes)) {
      const LaneMask members = masks[lane] & start_.flow.alive();
      lets_others_run_ |= (members & ~kLaneBit[lane]) != 0;
      if (!(members & ~present)) continue;
      if (unmet_[pc] && unmet_[pc] != members) return false;
      // The others may yet be found to come here, and then this runs again.
      unmet_[pc] = members;
      state_.lanes &= ~(kLaneBit[lane] & known(in.guard));
    }
    in.inner(in, scratch_, lanes);
    in.execute(in, scratch_, lanes);
    set_results(in, lanes, certain == present ? certain : 0);
    return true;
  }

  bool touch_memory(const Instruction& in, LaneMask lanes, LaneMask certain) {
    const LaneMask placed = in.space == Space::Local ? 0 : lanes & known(in.src[0]) & known(in.src[1]);
    if (in.kind != Kind::Load && in.space != Space::Local && placed != lanes) return false;
    LaneMask found = 0;
    if (placed) {
      std::array<Row, Access::kMaxRows> rows{};
      Access access{.data = rows.data()};
      begin_access(in, scratch_, placed, access);
      if (in.kind != Kind::Load) watch_.note_writes(in, scratch_, access, known_sources(in));
      if (!in.dst.empty()) found = watch_.recall(scratch_, access);
      finish_access(in, scratch_, access);
    }
    set_results(in, lanes, found & certain);
    return true;
  }

  Watch& watch_;
  const Snapshot start_;
  const Program& program_;
  const bool barriers_open_;
  Warp scratch_;
  State state_;
  std::map<u32, State> states_;
  std::set<u32> pending_;
  std::map<u32, LaneMask> unmet_;  // by collective instruction: its members, if not all of them can come to it
  LaneMask at_barrier_ = 0, at_collective_ = 0;
  bool is_barrier_counted_ = false;
  bool lets_others_run_ = false;  // the lanes that were active can give way to the warp's others
  u32 steps_ = 0;
};

}  // namespace

LoopVerdict examine_loop(const Warp& warp, bool barriers_open) {
  try {
    return Prover(warp, barriers_open).prove();
  } catch (const Fault&) {
    return {};  // a way that faults is a way out
  }
}

}  // namespace warpline::isa
