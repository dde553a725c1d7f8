#include "arch/dispatch/cluster_placer.h"

#include <algorithm>
#include <numeric>

namespace warpline::arch {

// The groups are cut from the cores in the order of their clusters. The last size repeats.
ClusterPlacer::ClusterPlacer(const GpuConfig& config) {
  std::vector<u32> cores(config.cores);
  std::iota(cores.begin(), cores.end(), 0);
  std::ranges::stable_sort(cores, {}, [&](u32 core) { return config.cluster_of(core); });
  const std::vector<u32>& sizes = config.block_clusters.group_cores;
  for (const u32 core : cores) {
    if (groups_.empty() || groups_.back().size() == sizes[std::min(groups_.size(), sizes.size()) - 1])
      groups_.emplace_back();
    groups_.back().push_back(core);
  }
}

u32 ClusterPlacer::largest() const { return std::ranges::max(groups_, {}, &std::vector<u32>::size).size(); }

std::vector<u32> ClusterPlacer::choose(u32 blocks, std::span<const u32> free_slots) {
  std::vector<u32> best;
  const size_t first = turn_;
  for (size_t step = 0; step < groups_.size(); ++step) {
    std::vector<u32> cores = groups_[(first + step) % groups_.size()];
    if (cores.size() < blocks) continue;
    std::ranges::stable_sort(cores, std::greater(), [&](u32 core) { return free_slots[core]; });
    cores.resize(blocks);
    if (free_slots[cores.back()] <= (best.empty() ? 0 : free_slots[best.back()])) continue;
    best = std::move(cores);
    turn_ = (first + step + 1) % groups_.size();
  }
  return best;
}

}  // namespace warpline::arch
