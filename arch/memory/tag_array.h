// Sets of ways with a tag and a small entry in each: what caches and TLBs have in common.
#pragma once

#include <cstring>

#include "arch/base/arena.h"
#include "arch/base/packet.h"
#include "arch/policies/indexing.h"

namespace warpline::arch {

class TagArray {
 public:
  struct Slot {
    static constexpr u32 kNoWay = 255;
    u32 set, way;
    bool exists() const { return way != kNoWay; }
  };

  TagArray(const CacheConfig& config, u32 most_sets, Arena& arena);

  // It must be empty.
  void resize(u32 sets) { placement_.resize(sets); }
  u32 sets() const { return placement_.places(); }
  u32 capacity() const { return sets() * ways_; }
  bool empty() const { return size_ == 0; }
  u32 set_for(u32 number) const { return placement_.place_of(number); }
  // For arrays beside this one. First ways are used first, so a cache that holds little touches few of their pages.
  u32 index_of(Slot slot) const { return slot.way * sets() + slot.set; }

  // A tag is never 0.
  Slot find(u32 set, u32 tag) const {
    // Four tags at a time, and no branch on where the match is. The padding after the last is zero.
    using Four = u32 __attribute__((vector_size(16)));
    const u32* tags = tags_of(set);
    Four found{}, ways{1, 2, 3, 4};
    for (u32 way = 0; way < ways_; way += 4, ways += 4) {
      Four four;
      std::memcpy(&four, tags + way, sizeof four);
      found |= ways & (four == tag);
    }
    return {set, ((found[0] | found[1] | found[2] | found[3]) - 1) & Slot::kNoWay};
  }
  void expect(u32 set) const { prefetch(tags_of(set), set_bytes_); }

  // A free way of the set, or else the one to be replaced. None if all are pinned.
  Slot make_room(u32 set);
  void insert(Slot slot, u32 tag, Priority priority);
  void touch(Slot slot, Priority priority) {
    if (priority == Priority::Unchanged) return;
    policy_->hit(ranks_of(slot.set)[slot.way]);
    if (has_priorities_ || priority != Priority::Normal) prioritise(slot, priority);
  }
  void remove(Slot slot);
  // A pinned way is not given out, even after its tag has been removed.
  void pin(Slot slot, bool pinned) { assign(state_of(slot.set).pinned, slot, pinned); }

  u32 tag_at(Slot slot) const { return tags_of(slot.set)[slot.way]; }
  template <class Entry>
  Entry& entry_at(Slot slot) const {
    static_assert(sizeof(Entry) == sizeof(u32));
    return reinterpret_cast<Entry*>(ranks_of(slot.set) + padded_ways_)[slot.way];
  }

  // `visit` may remove the slot.
  template <class Visit>
  void for_each(Visit visit) const {
    for (u32 set = 0; set < sets() && !empty(); ++set) {
      for (const u32 way : Bits(state_of(set).occupied)) visit(Slot{set, way});
    }
  }

 private:
  struct SetState {
    Replacement::WayMask occupied, pinned;
  };
  struct SetPriorities {
    Replacement::WayMask evict_first, evict_last;
  };

  static void assign(Replacement::WayMask& mask, Slot slot, bool value) {
    mask = (mask & ~(u64{1} << slot.way)) | u64{value} << slot.way;
  }
  void prioritise(Slot slot, Priority priority);

  // A set's tags, ranks, entries and state lie together.
  u32* tags_of(u32 set) const { return reinterpret_cast<u32*>(sets_ + size_t{set} * set_bytes_); }
  u32* ranks_of(u32 set) const { return tags_of(set) + padded_ways_; }
  SetState& state_of(u32 set) const { return *reinterpret_cast<SetState*>(tags_of(set) + size_t{3} * padded_ways_); }

  u32 ways_, padded_ways_, set_bytes_, size_ = 0;
  bool has_priorities_ = false;
  Placement placement_;
  std::unique_ptr<Replacement> policy_;
  std::byte* sets_;
  SetPriorities* priorities_;
};

}  // namespace warpline::arch
