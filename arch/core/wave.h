// What a scheduler schedules: one warp, or two that issue together while they are at the same instruction.
#pragma once

#include "arch/base/quarters.h"
#include "arch/core/job.h"

namespace warpline::arch {

// A cycle, and what is waited for until then. The later of two stamps brings its reason along.
class Stamp {
 public:
  constexpr Stamp() = default;
  constexpr Stamp(Cycle cycle, Stall reason) : bits_(cycle << 4 | static_cast<u64>(reason)) {}
  // For the result of a load that has not been answered.
  static constexpr Stamp pending(Stall reason) { return {kUnknown, reason}; }

  Cycle cycle() const { return bits_ >> 4; }
  Stall reason() const { return static_cast<Stall>(bits_ & 15); }
  bool is_pending() const { return cycle() == kUnknown; }
  // std::max would choose between references, with a branch that the host cannot predict.
  friend Stamp later(Stamp a, Stamp b) {
    a.bits_ = a.bits_ < b.bits_ ? b.bits_ : a.bits_;
    return a;
  }

 private:
  static_assert(kStallCount <= 16);
  static constexpr Cycle kUnknown = kNever >> 4;
  u64 bits_ = 0;
};

// The groups of cp.async that a wave has committed and that are not complete, and the one that is open.
class CopyGroups {
 public:
  void reset() { first_ = open_ = 0, committed_.clear(); }
  // Returns the group's number.
  u32 begin_copy() { return ++open_, first_ + committed_.size(); }
  void end_copy(u32 group, Cycle at) {
    --(group - first_ < committed_.size() ? committed_[group - first_] : open_);
    last_end_ = std::max(last_end_, at);
    retire();
  }
  void commit() {
    committed_.push_back(std::exchange(open_, 0));
    retire();
  }
  Stamp when_at_most(u64 groups) const {
    return committed_.size() > groups ? Stamp::pending(Stall::Memory) : Stamp(last_end_, Stall::Memory);
  }

 private:
  void retire() {
    for (; !committed_.empty() && committed_.front() == 0; ++first_) committed_.erase(committed_.begin());
  }

  // The copies of each group that have not ended.
  std::vector<u32> committed_;
  u32 open_ = 0, first_ = 0;
  Cycle last_end_ = 0;
};

class Scheduler;

struct Wave {
  enum class State : u8 {
    Free,
    Scheduled,  // its next instruction can issue at `ready`
    Loading,    // ... when a load has been answered
    Held,       // by a fetch, a fence or the host, which will resume it
    AtBarrier,
    Ending,  // it has exited, but has loads in flight
  };

  Wave(u32 width, Quarters& quarters) : warps(width, &quarters) {}

  // Keeps what it has, if that is enough.
  void make_room(const isa::Program& program, Quarters& quarters, Arena& arena) {
    if (program.register_rows <= register_rows && program.predicate_count <= predicate_count) return;
    const auto grown = [](u32 now, u32 needed) { return needed <= now ? now : std::max(needed, now + now / 2); };
    register_rows = grown(register_rows, program.register_rows);
    predicate_count = grown(predicate_count, program.predicate_count);
    std::pmr::polymorphic_allocator<> near(&quarters);
    predicates = near.allocate_object<LaneMask>(predicate_count * warps.size());
    scoreboard = near.allocate_object<Stamp>(register_rows + predicate_count);
    registers = arena.zeroed<Row>(register_rows * warps.size());
  }
  void set_results(const Step& of, Stamp stamp) const {
    if (of.write_count == 0) return;
    scoreboard[of.first_places[0]] = scoreboard[of.last_written] = stamp;
    for (u32 i = 2; i < of.write_count; ++i) scoreboard[of.places[i - 1]] = stamp;
  }

  const Step* step = nullptr;  // the next instruction
  Stamp ready;
  Stamp* scoreboard = nullptr;
  u64 bit = 0;  // its slot, as a mask
  State state = State::Free;
  u8 warp_count = 1;
  u8 issuing = 1;             // a mask of the warps that are at `step`
  u8 favoured = 0;            // a mask too: the warp that goes first because the other is spinning
  bool has_released = false;  // the fence that `step` begins with is done
  u32 slot = 0, block_slot = 0;
  u32 code_line = 0, constant_line = 0;  // the last that were fetched for it
  u32 loads_in_flight = 0;
  Scheduler* scheduler = nullptr;
  std::pmr::vector<isa::Warp> warps;
  CopyGroups copies;
  Row* registers = nullptr;
  LaneMask* predicates = nullptr;
  u32 register_rows = 0, predicate_count = 0;  // that there is room for
};

// The lanes of each warp of a wave that take part in an instruction.
using WaveLanes = std::array<LaneMask, 2>;

}  // namespace warpline::arch
