// What happens in a core's L1, for any policy of that core: see Environment::listen.
#pragma once

#include <vector>

#include "arch/request.h"

namespace warpline::arch {

// A request that a cache has accepted.
struct CacheAccess {
  // A merged miss finds all that it lacks on its way already.
  enum class Outcome : u8 { Hit, MergedMiss, Miss, Bypass };

  const Request& request;
  Outcome outcome;
  const Request* owner = nullptr;  // in an L1, the request that the line was taken for, if the line was there
  bool uses_prefetch = false;      // it is the first read of a line that a prefetcher brought
};

// A line has been replaced to make room.
struct Eviction {
  u64 address;
  const Request& owner;  // that the line was taken for
  bool was_reused;       // by a later read
};

class L1Listener {
 public:
  virtual void accessed(const CacheAccess&) {}
  // These sectors have arrived.
  virtual void filled(const Request&) {}
  virtual void evicted(const Eviction&) {}

 protected:
  ~L1Listener() = default;
};

using L1Listeners = std::vector<L1Listener*>;

}  // namespace warpline::arch
