// Sets of ways with a tag and a number in each: what caches and TLBs have in common.
#pragma once

#include <cstring>
#include <memory_resource>

#include "arch/policies/indexing.h"
#include "arch/policies/replacement.h"

namespace warpline::arch {

class TagArray {
 public:
  struct Slot {
    static constexpr u32 kNoWay = 255;
    u32 set, way;
    bool exists() const { return way != kNoWay; }
  };

  TagArray(const CacheConfig& config, std::pmr::memory_resource& arena)
      : ways_(config.ways),
        placement_(config.indexing, 1),
        policy_(Registry<Replacement>::make(config.replacement, config)),
        words_(&arena),
        states_(&arena) {}

  // Empties it. Storage is allocated when the first tag is inserted.
  void resize(u32 sets);
  u32 sets() const { return placement_.places(); }
  u32 capacity() const { return sets() * ways_; }
  u32 set_for(u32 number) const { return placement_.place_of(number); }

  // A tag is never 0.
  Slot find(u32 set, u32 tag) const {
    if (words_.empty()) return {set, Slot::kNoWay};
    // Four tags at a time, and no branch on where the match is. What follows the last tag is masked off.
    using Four = u32 __attribute__((vector_size(16)));
    const u32* tags = &words_[first_word(set)];
    Four found{}, ways{1, 2, 3, 4};
    for (u32 way = 0; way < ways_; way += 4, ways += 4) {
      Four four;
      std::memcpy(&four, tags + way, sizeof four);
      found |= ways & (four == tag) & (ways <= ways_);
    }
    return {set, ((found[0] | found[1] | found[2] | found[3]) - 1) & Slot::kNoWay};
  }
  void prefetch(u32 set) const {
    if (words_.empty()) return;
    for (u32 word = 0; word < 3 * ways_ + 15; word += 16)
      __builtin_prefetch(words_.data() + first_word(set) + std::min(word, 3 * ways_ - 1));
    prefetch_state(set);
  }
  void prefetch_state(u32 set) const { __builtin_prefetch(&states_[set]); }
  // A free way of the set, or else the one to be replaced. None if all are pinned.
  Slot make_room(u32 set);

  void insert(Slot slot, u32 tag, u32 number, Priority priority);
  void touch(Slot slot, Priority priority) {
    if (priority == Priority::Unchanged) return;
    policy_->hit(words_[first_word(slot.set) + ways_ + slot.way]);
    prioritise(slot, priority);
  }
  void remove(Slot slot);
  void pin(Slot slot, bool pinned) { assign(states_[slot.set].pinned, slot, pinned); }

  u32 tag_at(Slot slot) const { return words_[first_word(slot.set) + slot.way]; }
  u32 number_at(Slot slot) const { return words_[first_word(slot.set) + 2 * ways_ + slot.way]; }

  // `visit` may remove the slot.
  template <class Visit>
  void for_each(Visit visit) const {
    for (u32 set = 0; set < states_.size(); ++set) {
      for (const u32 way : Bits(states_[set].occupied)) visit(Slot{set, way});
    }
  }

 private:
  struct SetState {
    Replacement::WayMask occupied = 0, pinned = 0, evict_first = 0, evict_last = 0;
  };

  static void assign(Replacement::WayMask& mask, Slot slot, bool value) {
    mask = (mask & ~(u64{1} << slot.way)) | u64{value} << slot.way;
  }
  void prioritise(Slot slot, Priority priority) {
    assign(states_[slot.set].evict_first, slot, priority == Priority::EvictFirst);
    assign(states_[slot.set].evict_last, slot, priority == Priority::EvictLast);
  }
  size_t first_word(u32 set) const { return size_t{set} * 3 * ways_; }

  u32 ways_;
  Placement placement_;
  std::unique_ptr<Replacement> policy_;
  std::pmr::vector<u32> words_;  // for each set: its tags, its ranks, its numbers
  std::pmr::vector<SetState> states_;
};

}  // namespace warpline::arch
