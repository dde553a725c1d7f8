// Builds the profile of each kernel from a run's events.
#pragma once

#include <deque>
#include <mutex>

#include "sim/explain/per_thread.h"
#include "sim/explain/profile/profile.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class Profiler : public Watcher {
 public:
  // In the order of their first launches.
  const std::deque<KernelProfile>& kernels() const;

  Concurrency concurrency() const override { return Concurrency::Full; }
  void block_began(const arch::BlockEvent& event) override { waits_.block_began(event); }
  void issued(const arch::IssueEvent& event) override;
  void scheduled(const arch::SchedulerEvent& event) override;
  void accessed(const arch::AccessEvent& event) override;
  void looked_up(const arch::CacheEvent& event) override;
  void read(const arch::ReadEvent& event) override;
  void reached_dram(const arch::DramEvent& event) override;

 private:
  // One thread's part of the running launch.
  struct Tally {
    std::vector<LineProfile> origins;
    Spread spread;
    WarpTime warp_time;
    FarReads far_reads;
    std::map<u64, BufferProfile> buffers;
    LineProfile nowhere;
    BufferProfile no_buffer;
    bool is_in_worst_access = false;
  };

  void add_up_tallies() const;
  void begin_launch(const arch::Occupancy& occupancy) override;
  void end_launch(const arch::LaunchResult& result) override;
  void blame_load(const arch::IssueEvent& event, Cycle waited);
  void follow_reuse(const arch::CacheEvent& event, BufferProfile& buffer, LineProfile& line);
  LineProfile& line_at(u32 origin);
  BufferProfile& buffer_at(u64 address);
  BufferProfile& buffer_of(const arch::Request& request);

  std::deque<KernelProfile> kernels_;
  KernelProfile* kernel_ = nullptr;
  mutable PerThread<Tally> tallies_;
  WaitClock waits_;
  // By core and warp slot: the loads whose results no instruction has used yet, oldest first.
  std::vector<std::vector<std::vector<const isa::Instruction*>>> loads_;
  std::array<std::vector<ReuseStack>, arch::kLevelCount> stacks_;  // by level and instance
  std::mutex invalidating_;                                        // cores that share a mid-level cache run at once
};

}  // namespace warpline::explain
