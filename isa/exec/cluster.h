// Thread block clusters: how a block names the shared memory of the others, and the barrier that they all share.
#pragma once

#include "isa/exec/warp.h"

namespace warpline::isa {

// The top byte of a shared address is 0 for the block's own memory, or one more than the rank of a block.
constexpr u32 kRankShift = 24;
constexpr u32 offset_in_block(u64 address) { return address & low_bits(kRankShift); }
constexpr u32 in_block(u32 rank, u64 address) { return (rank + 1) << kRankShift | offset_in_block(address); }
inline u32 rank_in(u32 address, const Block& own) {
  return address >> kRankShift ? (address >> kRankShift) - 1 : own.rank;
}

// How an executor carries a block's arrival at the cluster's barrier to each block of the cluster, itself included.
class ClusterNetwork {
 public:
  virtual ~ClusterNetwork() = default;
  // Has `hear_arrival` called for each, at once or later.
  virtual void announce(const Block& from, u32 arrivals) = 0;
};

// Announces the block's arrival once each of its threads has arrived or exited.
void announce_if_arrived(Block& block);
// The block of this rank has arrived so many times. The warps that this lets go are added to `block.released`.
void hear_arrival(Block& block, u32 rank, u32 arrivals);

}  // namespace warpline::isa
