// What a scheduler schedules: one warp, or two that issue together while they are at the same instruction.
#pragma once

#include <memory_resource>

#include "arch/core/job.h"

namespace warpline::arch {

// A cycle, and what is waited for until then. The later of two stamps is the greater, and brings its reason along.
class Stamp {
 public:
  constexpr Stamp() = default;
  constexpr Stamp(Cycle cycle, Stall reason) : bits_(cycle << 4 | static_cast<u64>(reason)) {}
  // For the result of a load that has not been answered.
  static constexpr Stamp pending(Stall reason) { return {kUnknown, reason}; }

  Cycle cycle() const { return bits_ >> 4; }
  Stall reason() const { return static_cast<Stall>(bits_ & 15); }
  bool is_pending() const { return cycle() == kUnknown; }
  bool operator<(Stamp other) const { return bits_ < other.bits_; }

 private:
  static_assert(kStallCount <= 16);
  static constexpr Cycle kUnknown = kNever >> 4;
  u64 bits_ = 0;
};

// The groups of cp.async that a wave has committed and that are not complete, and the one that is open.
class CopyGroups {
 public:
  void reset() { first_ = 0, unfinished_.assign(1, 0); }
  // Returns the group's number.
  u64 begin_copy() { return ++unfinished_.back(), first_ + unfinished_.size() - 1; }
  void end_copy(u64 group, Cycle at) {
    --unfinished_[group - first_];
    last_end_ = std::max(last_end_, at);
    retire();
  }
  void commit() {
    unfinished_.push_back(0);
    retire();
  }
  Stamp when_at_most(u64 groups) const {
    return unfinished_.size() - 1 > groups ? Stamp::pending(Stall::Memory) : Stamp(last_end_, Stall::Memory);
  }

 private:
  void retire() {
    for (; unfinished_.size() > 1 && unfinished_.front() == 0; ++first_) unfinished_.erase(unfinished_.begin());
  }

  std::vector<u32> unfinished_;
  u64 first_ = 0;
  Cycle last_end_ = 0;
};

class Scheduler;

struct alignas(64) Wave {
  enum class State : u8 {
    Free,
    Scheduled,  // its next instruction can issue at `ready`
    Loading,    // ... when a load has been answered
    Held,       // by a fetch, a fence or the host, which will resume it
    AtBarrier,
    Ending,  // it has exited, but has loads in flight
  };

  explicit Wave(std::pmr::memory_resource& arena) : scoreboard(&arena), registers(&arena), predicates(&arena) {}

  const Step* step = nullptr;  // the next instruction
  Stamp ready;
  std::pmr::vector<Stamp> scoreboard;
  State state = State::Free;
  u8 warp_count = 1;
  u8 issuing = 1;             // a mask of the warps that are at `step`
  u8 favoured = 0;            // a mask too: the warp that goes first because the other is spinning
  bool has_released = false;  // the fence that `step` begins with is done
  u32 slot = 0, block_slot = 0;
  u32 code_line = 0, constant_line = 0;  // the last that were fetched for it
  u32 loads_in_flight = 0;
  Scheduler* scheduler = nullptr;
  std::array<isa::Warp, 2> warps;
  CopyGroups copies;
  std::pmr::vector<Row> registers;
  std::pmr::vector<LaneMask> predicates;

  // For the host's caches.
  void expect_operands() const {
    for (const u32 place : step->awaited()) prefetch(warps[0].banks[0] + place, sizeof(Row));
  }

  void set_results(const Step& of, Stamp stamp) {
    for (const u32 place : of.written()) scoreboard[place] = stamp;
  }
};

// The lanes of each warp of a wave that take part in an instruction.
using WaveLanes = std::array<LaneMask, 2>;

}  // namespace warpline::arch
