// A run over time, in a fixed amount of memory: when it outgrows the columns, neighbouring ones are merged.
#pragma once

#include <map>

#include "sim/explain/per_thread.h"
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
  // It may merge the other's columns too.
  void add(Columns& other);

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
  const Columns& activity() const;
  const Columns& warps() const { return warps_; }
  const Window& window() const { return window_; }
  Cycle length() const { return length_; }
  // The core whose warps are shown: the window's first.
  u32 core() const { return core_; }

  bool has_used(u32 core) const { return core < cores_.size() && cores_[core].used_schedulers; }
  size_t schedulers_used() const;

  Concurrency concurrency() const override { return Concurrency::Full; }
  void block_began(const arch::BlockEvent& event) override;
  void block_ended(const arch::BlockEvent& event) override;
  void issued(const arch::IssueEvent& event) override;
  void scheduled(const arch::SchedulerEvent& event) override;
  void looked_up(const arch::CacheEvent& event) override;
  void reached_dram(const arch::DramEvent& event) override;

 private:
  struct CoreState {
    std::map<const isa::Block*, Cycle> block_starts;
    u64 used_schedulers = 0;  // a mask of those that have had work, if the core is in the window
  };

  void begin_launch(const arch::Occupancy&) override;
  void end_launch(const arch::LaunchResult& result) override;
  void add(Columns& columns, size_t channel, u32 core, Cycle begin, Cycle end, u64 weight = 1);

  Window window_;
  mutable Columns activity_;
  mutable PerThread<Columns> activity_parts_;
  Columns warps_;
  WaitClock waits_;
  std::vector<CoreState> cores_;
  u32 core_ = 0;
  Cycle length_ = 0;
};

}  // namespace warpline::explain
