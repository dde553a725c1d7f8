#include "arch/protocol/module.h"

namespace warpline::arch {

Waypoint::Waypoint(ChipPartition& partition) : number_(partition.waypoints_.size()) {
  partition.waypoints_.push_back(this);
}

[[gnu::noinline]] void ChipPartition::set_counters_aside(u16 next_launch) {
  const u16 last = std::exchange(counted_launch_, next_launch);
  if (!last) return;
  set_aside_[last] += counters;
  std::ranges::fill(counters.values, 0);
}

void ChipPartition::take_counters(Counters& total, std::span<const u16> others) {
  const auto is_taken = [&](u16 launch) { return std::ranges::count(others, launch) == 0; };
  std::erase_if(set_aside_, [&](const auto& entry) {
    if (is_taken(entry.first)) total += entry.second;
    return is_taken(entry.first);
  });
  // Most partitions have no part in a small launch.
  may_have_counted_ |= take_has_run();
  if (!is_taken(counted_launch_) || !std::exchange(may_have_counted_, false)) return;
  total += counters;
  std::ranges::fill(counters.values, 0);
  counted_launch_ = 0;
}

}  // namespace warpline::arch
