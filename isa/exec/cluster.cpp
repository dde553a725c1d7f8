#include "isa/exec/cluster.h"

#include <algorithm>
#include <span>

namespace warpline::isa {

void announce_if_arrived(Block& block) {
  constexpr u32 kForGood = ~0U;
  const u32 arrivals = block.done() ? kForGood : block.cluster_phase + 1;
  const auto is_missing = [](const Warp* warp) { return (warp->flow.alive() & ~warp->at_cluster_barrier) != 0; };
  if (block.announced >= arrivals || std::ranges::any_of(block.warps, is_missing)) return;
  block.announced = arrivals;
  const bool has_listener = !block.done() || block.launch->blocks_per_cluster() > 1;
  if (has_listener) block.network->announce(block, arrivals);
}

void hear_arrival(Block& block, u32 rank, u32 arrivals) {
  block.cluster_arrivals[rank] = arrivals;
  const std::span heard(block.cluster_arrivals.data(), block.launch->blocks_per_cluster());
  if (block.done() || std::ranges::min(heard) <= block.cluster_phase) return;
  ++block.cluster_phase;
  for (Warp* warp : block.warps) warp->at_cluster_barrier = 0;
  block.wake(Path::Wait::Cluster);
}

}  // namespace warpline::isa
