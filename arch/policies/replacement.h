// Which line of a full set a cache gives up.
#pragma once

#include <span>

#include "arch/policies/registry.h"
#include "arch/request.h"

namespace warpline::arch {

// A request's wish for its line, from a cache operator or an eviction priority.
enum class Priority : u8 { Normal, EvictFirst, EvictLast, Unchanged };

// The cache keeps one word for each way, its rank, for the policy to use as it likes. A new cache's ranks are zero.
// A policy that needs more for each line keeps LineRecords.
class Replacement {
 public:
  using Context = CacheConfig;
  using WayMask = u64;

  virtual ~Replacement() = default;

  virtual void inserted(u32& rank) = 0;
  virtual void hit(u32& rank) = 0;
  // Returns one of `candidates`, which is not empty. The cache has already applied eviction priorities to it.
  virtual u32 victim(std::span<u32> ranks, WayMask candidates) = 0;

  // What a call above is about. In `victim` the request is the one that needs room, and there is no way yet.
  struct Use {
    const Request* request = nullptr;
    u32 set = 0, way = 0;
  };
  const Use& use() const { return use_; }
  // For the cache, before each call.
  Replacement& about(const Use& use) { return use_ = use, *this; }

 private:
  Use use_;
};

// A policy's own record for each line of its cache.
template <class Record>
class LineRecords {
 public:
  explicit LineRecords(const CacheConfig& cache) : ways_(cache.ways) {}

  Record& at(u32 set, u32 way) {
    records_.resize(std::max<size_t>(records_.size(), size_t{set + 1} * ways_));
    return records_[size_t{set} * ways_ + way];
  }

 private:
  u32 ways_;
  std::vector<Record> records_;
};

// The rank is a time. Ages stay right when the clock wraps.
class OldestFirst : public Replacement {
 public:
  void inserted(u32& rank) final { rank = ++clock_; }
  u32 victim(std::span<u32> ranks, WayMask candidates) final {
    u64 oldest = 0;
    for (const u32 way : Bits(candidates)) oldest = std::max(oldest, join_words(way, clock_ - ranks[way]));
    return static_cast<u32>(oldest);
  }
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
