// Which line of a full set a cache gives up.
#pragma once

#include <span>

#include "arch/config.h"
#include "arch/policies/registry.h"

namespace warpline::arch {

// A request's wish for its line, from a cache operator or an eviction priority.
enum class Priority : u8 { Normal, EvictFirst, EvictLast, Unchanged };

// The cache keeps one word for each way, its rank, for the policy to use as it likes. A new cache's ranks are zero.
class Replacement {
 public:
  using Context = CacheConfig;
  using WayMask = u64;
  static Registry<Replacement>::Table built_in();

  virtual ~Replacement() = default;

  virtual void inserted(u32& rank) = 0;
  virtual void hit(u32& rank) = 0;
  // Returns one of `candidates`, which is not empty. The cache has already applied eviction priorities to it.
  virtual u32 victim(std::span<u32> ranks, WayMask candidates) = 0;
};

// The rank is a time. Ages stay right when the clock wraps.
class OldestFirst : public Replacement {
 public:
  void inserted(u32& rank) final { rank = ++clock_; }
  u32 victim(std::span<u32> ranks, WayMask candidates) final;
  u32 clock() const { return clock_; }

 private:
  u32 clock_ = 0;
};

class LeastRecentlyUsed final : public OldestFirst {
 public:
  explicit LeastRecentlyUsed(const Context&) {}
  void hit(u32& rank) override { inserted(rank); }
};

}  // namespace warpline::arch
