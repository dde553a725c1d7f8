// Which accesses of a block's threads are known to have happened before which others: vector clocks.
//
// Each warp counts its synchronising steps, and that count dates its lanes' accesses. Between warps, knowledge is kept
// for whole warps; within one, for each pair of lanes.
#pragma once

#include <optional>
#include <unordered_map>

#include "isa/exec/warp.h"

namespace warpline::explain {

class ThreadOrder {
 public:
  // For each warp, the latest time of which everything is known to be done; and then 1 if the grid has been heard from.
  using Clock = std::vector<u32>;

  ThreadOrder(const isa::Block& block, u32 wave_lanes);

  u32 time_of(u32 warp) const { return warps_[warp].time; }
  // Whether what `earlier` did at `time` is ordered before what `thread` does now.
  bool is_before(u32 earlier, u32 time, u32 thread) const;

  // Whether the warp comes after a strong read of global memory, by which another block may have sent word.
  bool has_heard_from_grid(u32 warp) const { return warps_[warp].known.back(); }
  // Adds to `to` all that the warp has done, or knows to be done.
  void publish(u32 warp, Clock& to);

  // Call this for every instruction, before it executes.
  void step(const isa::Warp& warp, const isa::Instruction& in, LaneMask lanes);
  // Call this after an atomic, volatile or otherwise strong access to `address` has been checked.
  void signal(u32 warp, const isa::Instruction& in, u64 address);

 private:
  struct WarpState {
    u32 time = 1;
    Clock known;
    Clock fenced;                                       // what its last fence made ready to publish
    std::unique_ptr<std::array<Row, kWarpLanes>> lane;  // what each lane knows of each other, beyond `known`
    std::optional<u32> barrier;                         // that it waits at
    bool awaits_whole_block = false;                    // there, and not a given number of threads
    std::optional<u64> polled;                          // a global flag, whose value arrives after the load issues
    const isa::Instruction* barrier_instruction = nullptr;
    bool awaits_cluster = false;
  };

  void learn(u32 warp, const Clock& from);
  void learn_from(u32 warp, u64 address);
  void leave_barrier_if_released(u32 warp);
  void leave_released_barriers();
  void arrive(const isa::Warp& warp, const isa::Instruction& in, LaneMask lanes);
  void converge(const isa::Warp& warp, LaneMask lanes, LaneMask members);
  void collect(const isa::Warp& warp, const isa::Instruction& in, LaneMask lanes);

  const isa::Block& block_;
  u32 wave_lanes_;
  std::vector<WarpState> warps_;
  std::array<Clock, isa::Block::kBarriers> barriers_;
  Clock exited_, at_cluster_barrier_;
  std::unordered_map<u64, Clock> flags_;
};

}  // namespace warpline::explain
