// The lines that one cache has been asked for, most recent first. A line's depth in this stack says whether a fully
// associative LRU cache of the same size would have kept it, which is what tells the kinds of miss apart.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "arch/observer.h"

namespace warpline::explain {

// In sectors.
struct Misses {
  u64 cold = 0;      // not asked for since the cache was last invalidated
  u64 capacity = 0;  // a fully associative LRU cache would have lost them too
  u64 conflict = 0;  // it would have kept them

  u64 total() const { return cold + capacity + conflict; }
  Misses& operator+=(const Misses& other) {
    cold += other.cold;
    capacity += other.capacity;
    conflict += other.conflict;
    return *this;
  }
};

class ReuseStack {
 public:
  struct Use {
    std::optional<u32> distance;  // other lines used since this one last was; none the first time
    Misses misses;
  };

  // Of `sectors`, the cache lacked `missed`. It holds `capacity` lines.
  Use use(u64 line, arch::SectorMask sectors, arch::SectorMask missed, u32 capacity);
  // The cache has dropped this line, or all of them, on purpose.
  void invalidate(u64 line);
  void invalidate_all() { valid_from_ = next_; }

 private:
  struct Entry {
    u32 place = 0;
    arch::SectorMask seen = 0, kept = 0;
  };

  void mark(u32 place, int change);
  u32 marks_before(u32 place) const;
  void renumber();

  std::unordered_map<u64, Entry> lines_;
  std::vector<u32> marks_;  // a Fenwick tree over places, which rise with time; each line marks its latest
  u32 next_ = 0, valid_from_ = 0;
};

}  // namespace warpline::explain
