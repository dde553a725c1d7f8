#include "sim/explain/page/timeline.h"

namespace warpline::explain {

void Columns::add(size_t channel, Cycle begin, Cycle end, u64 weight) {
  cover(end);
  if (channel >= sums_.size()) sums_.resize(channel + 1);
  for (size_t column = begin / width_; begin < end; ++column) {
    const Cycle stop = std::min(end, (column + 1) * width_);
    sums_[channel][column] += (stop - begin) * weight;
    begin = stop;
  }
}

void Columns::cover(Cycle end) {
  for (; end > width_ * kMost; width_ *= 2) {
    for (auto& sums : sums_) {
      for (size_t i = 0; i < kMost; ++i) sums[i] = 2 * i < kMost ? sums[2 * i] + sums[2 * i + 1] : 0;
    }
  }
}

void Timeline::add(Columns& columns, size_t channel, u32 core, Cycle begin, Cycle end, u64 weight) {
  begin = run_cycle(begin);
  end = run_cycle(end);
  if (!window_.has_core(core) || !window_.clip(begin, end)) return;
  columns.add(channel, begin - window_.cycles.first, end - window_.cycles.first, weight);
}

void Timeline::end_launch(const arch::LaunchResult& result) {
  Cycle begin = 0, end = run_cycle(result.kernel_cycles);
  if (window_.clip(begin, end)) length_ = end - begin;
  activity_.cover(length_);
  warps_.cover(length_);
}

void Timeline::block_began(const arch::BlockEvent& event) {
  if (core_ == isa::kNowhere && window_.has_core(event.core)) core_ = event.core;
  waits_.block_began(event);
  block_starts_[&event.block] = event.cycle;
}

void Timeline::block_ended(const arch::BlockEvent& event) {
  add(activity_, Warps, event.core, block_starts_[&event.block], event.cycle, launch().warps_per_block());
  block_starts_.erase(&event.block);
}

void Timeline::issued(const arch::IssueEvent& event) {
  if (event.warp.core != core_) return;
  const Wait wait = waits_.issued(event);
  const u32 slot = event.warp.slot;
  add(warps_, channel_of(slot, event.reason), core_, wait.since, wait.ready);
  add(warps_, channel_of(slot, arch::Stall::Idle), core_, wait.ready, event.cycle);
  add(warps_, channel_of(slot, arch::Stall::Issued), core_, event.cycle, event.cycle + 1);
}

void Timeline::scheduled(const arch::SchedulerEvent& event) {
  if (window_.has_core(event.core)) schedulers_.emplace(event.core, event.scheduler);
  add(activity_, static_cast<size_t>(event.reason), event.core, event.first, event.first + event.count);
}

void Timeline::looked_up(const arch::CacheEvent& event) {
  if (event.level != arch::Level::L2 || event.from_peer) return;
  add(activity_, L2Bytes, event.request.core, event.cycle, event.cycle + 1,
      std::popcount(event.request.sectors) * arch::kSectorBytes);
}

void Timeline::reached_dram(const arch::DramEvent& event) {
  add(activity_, DramBytes, event.request.core, event.cycle, event.cycle + 1, event.bytes);
}

}  // namespace warpline::explain
