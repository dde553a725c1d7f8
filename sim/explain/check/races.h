// Finds pairs of accesses to shared or global memory that nothing orders, and read-only loads of bytes that the launch
// writes: the compiler moves those past stores and barriers, so nothing orders them either.
#pragma once

#include <deque>

#include "sim/explain/check/access_history.h"
#include "sim/explain/check/findings.h"
#include "sim/explain/check/thread_order.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class Races : public Watcher {
 public:
  explicit Races(Findings& findings) : findings_(findings) {}

  Concurrency concurrency() const override { return Concurrency::BeyondCores; }
  void block_began(const arch::BlockEvent& event) override;
  void block_ended(const arch::BlockEvent& event) override { blocks_.erase(&event.block); }
  void issued(const arch::IssueEvent& event) override;
  void accessed(const arch::AccessEvent& event) override;

 private:
  static constexpr size_t kRecentInBlock = 512, kRecentInGrid = 1 << 18;

  struct BlockState {
    BlockState(const isa::Block& block, u32 wave_lanes)
        : order(block, wave_lanes), copy_groups(block.launch->warps_per_block()) {}

    ThreadOrder order;
    AccessHistory shared{kRecentInBlock};
    std::vector<std::deque<std::vector<u32>>> copy_groups;  // of each warp; the last is not committed yet
  };
  // The lane being checked.
  struct Now {
    const BlockState& block;
    const AccessHistory& history;
    isa::Space space;
    WarpAccess access;
    Touch touch;
    u64 address = 0;
  };

  void begin_launch(const arch::Occupancy&) override;
  void end_launch(const arch::LaunchResult&) override { global_.clear(); }
  // Returns the access's number.
  u32 check_lanes(BlockState& block, const arch::AccessEvent& event, isa::Space space, LaneMask lanes);
  WarpAccess describe(const BlockState& block, const arch::AccessEvent& event, isa::Space space) const;
  bool is_strong(const isa::Instruction& in) const;
  void check_read(const Now& now, AccessHistory::Cell& cell);
  void check_write(const Now& now, AccessHistory::Cell& cell, u32 value);
  void check_pair(const Now& now, Touch earlier);
  bool is_ordered(const Now& now, Touch earlier) const;
  void report(const Now& now, Touch earlier, Finding::Kind kind);

  Findings& findings_;
  std::unordered_map<const isa::Block*, BlockState> blocks_;
  AccessHistory global_{kRecentInGrid};
  std::unordered_map<u64, ThreadOrder::Clock> fenced_;  // by block: what it has made visible to the whole GPU
  std::vector<bool> asks_for_fresh_data_;               // by origin
  std::vector<u32> reported_;  // by the instruction being checked, which counts once for all its lanes
};

}  // namespace warpline::explain
