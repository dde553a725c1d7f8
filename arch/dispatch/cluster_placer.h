// Chooses the cores of a thread block cluster: different ones, all in one group that the core-to-core network joins.
#pragma once

#include <span>

#include "arch/config.h"

namespace warpline::arch {

class ClusterPlacer {
 public:
  explicit ClusterPlacer(const GpuConfig& config);

  // The most blocks that a cluster can have.
  u32 largest() const;
  // By rank; none if no group has room. The least loaded cores are taken, and the groups in turn.
  std::vector<u32> choose(u32 blocks, std::span<const u32> free_slots);
  void begin_launch() { turn_ = 0; }

 private:
  std::vector<std::vector<u32>> groups_;
  size_t turn_ = 0;
};

}  // namespace warpline::arch
