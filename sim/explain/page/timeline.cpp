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

void Columns::add(Columns& other) {
  cover(other.width_ * kMost);
  other.cover(width_ * kMost);
  sums_.resize(std::max(sums_.size(), other.sums_.size()));
  for (size_t channel = 0; channel < other.sums_.size(); ++channel) {
    for (size_t column = 0; column < kMost; ++column) sums_[channel][column] += other.sums_[channel][column];
  }
}

const Columns& Timeline::activity() const {
  activity_parts_.take([&](Columns& part) { activity_.add(part); });
  return activity_;
}

size_t Timeline::schedulers_used() const {
  size_t count = 0;
  for (const CoreState& core : cores_) count += std::popcount(core.used_schedulers);
  return count;
}

void Timeline::begin_launch(const arch::Occupancy&) {
  waits_.reset(config());
  cores_.resize(config().cores);
  while (core_ + 1 < cores_.size() && !window_.has_core(core_)) ++core_;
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
  waits_.block_began(event);
  cores_[event.core].block_starts[&event.block] = event.cycle;
}

void Timeline::block_ended(const arch::BlockEvent& event) {
  const Cycle start = cores_[event.core].block_starts.extract(&event.block).mapped();
  add(activity_parts_.mine(), Warps, event.core, start, event.cycle, launch().warps_per_block());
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
  if (window_.has_core(event.core)) cores_[event.core].used_schedulers |= u64{1} << event.scheduler;
  add(activity_parts_.mine(), static_cast<size_t>(event.reason), event.core, event.first, event.first + event.count);
}

void Timeline::looked_up(const arch::CacheEvent& event) {
  if (event.level != arch::Level::L2 || event.from_peer) return;
  add(activity_parts_.mine(), L2Bytes, event.request.core, event.cycle, event.cycle + 1,
      std::popcount(event.request.sectors) * arch::kSectorBytes);
}

void Timeline::reached_dram(const arch::DramEvent& event) {
  add(activity_parts_.mine(), DramBytes, event.request.core, event.cycle, event.cycle + 1, event.bytes);
}

}  // namespace warpline::explain
