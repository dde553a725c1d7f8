// Which lines are fetched before anything asks for them.
#pragma once

#include "arch/policies/registry.h"

namespace warpline::arch {

// The cache that a prefetcher fills.
class PrefetchTarget {
 public:
  // Fetches these sectors of the segment at `address`, unless their line is there. Returns false if that cannot be
  // done: nothing more can be in flight, or the address is not in memory that this read's kind may cache.
  virtual bool prefetch(u64 address, SectorMask sectors) = 0;

 protected:
  ~PrefetchTarget() = default;
};

// An L1's prefetcher sees the reads that the L1 serves. The L2's has an instance for each group of cores, since no one
// slice sees a warp's addresses in order: it sees the reads that leave those cores, all as misses.
class Prefetcher {
 public:
  using Context = CacheConfig;

  virtual ~Prefetcher() = default;
  virtual void read(const CacheAccess& access, PrefetchTarget& cache) = 0;
};

}  // namespace warpline::arch
