// The sum of some timed launches, and the figures that follow from it.
#pragma once

#include "arch/observer.h"

namespace warpline {
struct LaunchResult;
}

namespace warpline::explain {

struct Totals {
  u64 launches = 0;
  arch::Cycle cycles = 0, kernel_cycles = 0;
  arch::Counters counters;

  void add(const arch::LaunchResult& launch) { *this += {1, launch.cycles, launch.kernel_cycles, launch.counters}; }
  Totals& operator+=(const Totals& other);

  u64 operator[](arch::Counter counter) const { return counters[counter]; }
  u64 bytes(arch::Level level, arch::CacheCounter counter) const {
    return counters.of(level, counter) * arch::kSectorBytes;
  }
  // What the cores read from beyond their own caches.
  u64 bytes_fetched() const { return bytes(arch::Level::L2, arch::CacheCounter::ReadSectors); }
  u64 dram_bytes() const { return counters[arch::Counter::DramReadBytes] + counters[arch::Counter::DramWriteBytes]; }
  u64 local_bytes() const;
  u64 scheduler_cycles() const;
  // Averaged over the launches' time and over all cores.
  double resident_warps(const arch::GpuConfig& config) const;
  // The reason for most of the cycles in which a scheduler had work but did not issue.
  arch::Stall chief_stall() const;
};

Totals totals_of(const LaunchResult& launch);

constexpr std::array<arch::Stall, arch::kStallCount> kStalls = [] {
  std::array<arch::Stall, arch::kStallCount> all{};
  for (size_t i = 0; i < all.size(); ++i) all[i] = static_cast<arch::Stall>(i);
  return all;
}();

// "shared memory"
std::string label_of(arch::Stall stall);
// "waiting for shared memory or a shuffle"
const std::string& meaning_of(arch::Stall stall);
// "L1", "texture cache"
std::string_view label_of(arch::Level level);

}  // namespace warpline::explain
