// Follows some warps, and says of each instruction that they issue what it waited for and where the other lanes are.
#pragma once

#include <map>

#include "sim/explain/watcher.h"

namespace warpline::explain {

// Cycles in which a warp did not issue. `Stall::Issued` stands for those that the scheduler gave to another warp.
struct Delay {
  Cycle first, end;
  arch::Stall reason;
};

// The instruction that last wrote a register or predicate.
struct Producer {
  isa::Operand result;
  u32 pc;
  Cycle cycle;
};

// Lanes of a warp that have parted from the active ones, or a point where they are to meet again.
struct OtherPath {
  enum class Kind : u8 { Runnable, AtBarrier, AtCollective, Reconvergence };

  Kind kind;
  u32 pc;
  LaneMask lanes;
  LaneMask arrived = 0;  // at a reconvergence point

  bool operator==(const OtherPath&) const = default;
};

struct Issue {
  Cycle cycle;
  u32 pc;
  LaneMask active, lanes;           // on the path, and of those, the ones that passed the guard
  std::vector<Delay> delays;        // they cover the cycles since the warp's last instruction
  std::optional<Producer> awaited;  // in the first of them
  std::vector<OtherPath> paths;
};

// The cycles that it gives run on from launch to launch.
class WarpTracker {
 public:
  void begin_launch(const arch::GpuConfig& config, Cycle first_cycle);
  void block_began(const arch::BlockEvent& event) { clock_.block_began(event); }
  void follow(const isa::Warp& warp) { warps_[warp.core][warp.slot] = {&warp}; }
  void forget(const isa::Warp& warp) { warps_[warp.core].erase(warp.slot); }

  void scheduled(const arch::SchedulerEvent& event);
  // Wants the events of all warps, and returns nothing for those that it does not follow.
  std::optional<Issue> issued(const arch::IssueEvent& event);

 private:
  struct Followed {
    const isa::Warp* warp = nullptr;
    std::map<isa::Operand, Producer> producers = {};
    // By scheduler, since the warp's own is known only when it issues: what kept it back if it was ready.
    std::map<u32, std::vector<Delay>> holds = {};
  };

  std::vector<Delay> delays_of(const arch::IssueEvent& event, Wait wait, const std::vector<Delay>& holds) const;
  std::optional<Producer> awaited_by(const arch::IssueEvent& event, Wait wait, const Followed& followed) const;

  WaitClock clock_;
  Cycle first_cycle_ = 0;
  u32 guard_latency_ = 0;
  std::vector<std::map<u32, Followed>> warps_;  // by core and slot
};

// "r5", "p1"
std::string register_name(isa::Operand operand);
// "lanes 0-3, 8", "lane 5"
std::string lanes_text(u64 lanes);
// "ready, but the integer pipe is busy"
std::string meaning_of(const Delay& delay, const isa::Instruction& next);

}  // namespace warpline::explain
