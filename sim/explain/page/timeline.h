// A run over time, in a fixed amount of memory: when it outgrows the columns, neighbouring ones are merged.
#pragma once

#include <map>
#include <set>

#include "sim/explain/watcher.h"

namespace warpline::explain {

// Sums over time, for any number of channels.
class Columns {
 public:
  static constexpr size_t kMost = 400;

  // Adds `weight` for each cycle from `begin` up to `end`.
  void add(size_t channel, Cycle begin, Cycle end, u64 weight = 1);
  // Makes the columns reach this far.
  void cover(Cycle end);

  Cycle width() const { return width_; }
  size_t channels() const { return sums_.size(); }
  u64 at(size_t channel, size_t column) const { return channel < sums_.size() ? sums_[channel][column] : 0; }

 private:
  std::vector<std::array<u64, kMost>> sums_;
  Cycle width_ = 1;
};

class Timeline : public Watcher {
 public:
  // The activity's first channels are the reasons of scheduler cycles.
  enum Channel : u8 { Warps = arch::kStallCount, L2Bytes, DramBytes };
  // A warp's states are those reasons too, with Idle for a warp that is ready but has not been chosen.
  static constexpr size_t channel_of(u32 slot, arch::Stall state) {
    return slot * arch::kStallCount + static_cast<size_t>(state);
  }

  explicit Timeline(Window window) : window_(std::move(window)) {}

  // Both count from the window's first cycle.
  const Columns& activity() const { return activity_; }
  const Columns& warps() const { return warps_; }
  const Window& window() const { return window_; }
  Cycle length() const { return length_; }
  // The core whose warps are shown: the window's first to get a block.
  u32 core() const { return core_; }

  bool has_used(u32 core) const { return schedulers_.lower_bound({core, 0}) != schedulers_.lower_bound({core + 1, 0}); }
  size_t schedulers_used() const { return schedulers_.size(); }

  void block_began(const arch::BlockEvent& event) override;
  void block_ended(const arch::BlockEvent& event) override;
  void issued(const arch::IssueEvent& event) override;
  void scheduled(const arch::SchedulerEvent& event) override;
  void looked_up(const arch::CacheEvent& event) override;
  void reached_dram(const arch::DramEvent& event) override;

 private:
  void begin_launch(const arch::Occupancy&) override { waits_.reset(config()); }
  void end_launch(const arch::LaunchResult& result) override;
  void add(Columns& columns, size_t channel, u32 core, Cycle begin, Cycle end, u64 weight = 1);

  Window window_;
  Columns activity_, warps_;
  WaitClock waits_;
  std::map<const isa::Block*, Cycle> block_starts_;
  std::set<std::pair<u32, u32>> schedulers_;  // of the window's cores, that have had work
  u32 core_ = isa::kNowhere;
  Cycle length_ = 0;
};

}  // namespace warpline::explain
