// Builds the profile of each kernel from a run's events.
#pragma once

#include <deque>

#include "sim/explain/profile/profile.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {

class Profiler : public Watcher {
 public:
  // In the order of their first launches.
  const std::deque<KernelProfile>& kernels() const { return kernels_; }

  void block_began(const arch::BlockEvent& event) override { waits_.block_began(event); }
  void issued(const arch::IssueEvent& event) override;
  void scheduled(const arch::SchedulerEvent& event) override;
  void accessed(const arch::AccessEvent& event) override;
  void looked_up(const arch::CacheEvent& event) override;
  void reached_dram(const arch::DramEvent& event) override;

 private:
  void begin_launch(const arch::Occupancy& occupancy) override;
  void end_launch(const arch::LaunchResult& result) override;
  void blame_load(const arch::IssueEvent& event, Cycle waited);
  void follow_reuse(const arch::CacheEvent& event, BufferProfile& buffer, LineProfile& line);
  LineProfile& line_at(u32 origin) { return origin < kernel_->origins.size() ? kernel_->origins[origin] : nowhere_; }
  BufferProfile& buffer_at(u64 address);
  BufferProfile& buffer_of(const arch::Request& request);

  std::deque<KernelProfile> kernels_;
  KernelProfile* kernel_ = nullptr;
  LineProfile nowhere_;
  BufferProfile no_buffer_;
  WaitClock waits_;
  bool is_in_worst_access_ = false;
  // By core and warp slot: the loads whose results no instruction has used yet, oldest first.
  std::vector<std::vector<std::vector<const isa::Instruction*>>> loads_;
  std::array<std::vector<ReuseStack>, arch::kLevelCount> stacks_;  // by level and instance
};

}  // namespace warpline::explain
