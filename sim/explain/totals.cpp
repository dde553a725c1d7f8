#include "sim/explain/totals.h"

#include <algorithm>

#include "sim/device.h"
#include "sim/explain/text.h"

namespace warpline::explain {

using arch::Counter;
using arch::Stall;

Totals& Totals::operator+=(const Totals& other) {
  launches += other.launches;
  cycles += other.cycles;
  kernel_cycles += other.kernel_cycles;
  counters += other.counters;
  return *this;
}

u64 Totals::local_bytes() const {
  return (counters[Counter::LocalLoadSectors] + counters[Counter::LocalStoreSectors]) * arch::kSectorBytes;
}

u64 Totals::scheduler_cycles() const {
  u64 sum = 0;
  for (const Stall stall : kStalls) sum += counters[stall];
  return sum;
}

double Totals::resident_warps(const arch::GpuConfig& config) const {
  return ratio(counters[Counter::WarpCycles], kernel_cycles * config.cores);
}

Stall Totals::chief_stall() const {
  return std::ranges::max(kStalls, {}, [&](Stall stall) {
    return stall == Stall::Issued || stall == Stall::Idle ? 0 : counters[stall] + 1;
  });
}

Totals totals_of(const LaunchResult& launch) {
  Totals totals{1, launch.cycles, launch.kernel_cycles};
  auto next = launch.counters.begin();
  for (const auto& [name, index] : arch::counters_by_name()) {
    if (next != launch.counters.end() && next->first == name) totals.counters.values[index] = (next++)->second;
  }
  return totals;
}

std::string label_of(Stall stall) {
  std::string label(name_of(stall));
  std::ranges::replace(label, '_', ' ');
  return label;
}

const std::string& meaning_of(Stall stall) { return arch::counter_table()[arch::Counters::index_of(stall)].meaning; }

std::string_view label_of(arch::Level level) {
  constexpr std::array<std::string_view, arch::kLevelCount> kLabels{
      "L1", "texture cache",   "constant cache", "instruction cache", "cluster constant cache", "mid-level cache", "L2",
      "L3", "attribute cache", "colour cache",   "depth cache"};
  return kLabels[static_cast<size_t>(level)];
}

}  // namespace warpline::explain
