// Sets of ways with a tag and an entry in each: what caches and TLBs have in common. The lowest free way is used first,
// and the host provides memory for a way when the first set needs it.
#pragma once

#include <memory_resource>
#include <utility>

#include "arch/base/packet.h"
#include "arch/policies/indexing.h"

namespace warpline::arch {

struct Slot {
  static constexpr u32 kNoWay = 255;
  u32 set, way;
  bool exists() const { return way != kNoWay; }
};

// A way whose entry is `pinned` is not given out, even after its tag has been removed.
template <class Entry>
class TagArray {
 public:
  TagArray(const CacheConfig& config, u32 most_sets, std::pmr::memory_resource& zeroed)
      : ways_(config.ways),
        most_sets_(most_sets),
        placement_(config.indexing, most_sets),
        policy_(Registry<Replacement>::make(config.replacement, config)),
        zeroed_(zeroed) {
    lru_ = dynamic_cast<LeastRecentlyUsed*>(policy_.get());
  }

  // It must be empty.
  void resize(u32 sets) { placement_.resize(sets); }
  u32 sets() const { return placement_.places(); }
  u32 capacity() const { return sets() * ways_; }
  bool empty() const { return size_ == 0; }
  u32 set_for(u32 number) const { return placement_.place_of(number); }

  // A tag is never 0.
  Slot find(u32 set, u32 tag) const {
    // Four tags at a time, and no branch on where the match is.
    Four found{}, ways{1, 2, 3, 4};
    for (u32 layer = 0; layer < layer_count_; ++layer, ways += 4) found |= ways & (layers_[layer][set].tags == tag);
    found |= __builtin_shufflevector(found, found, 2, 3, 0, 1);
    found |= __builtin_shufflevector(found, found, 1, 0, 3, 2);
    return {set, (found[0] - 1) & Slot::kNoWay};
  }
  void expect(u32 set) const {
    for (u32 layer = 0; layer < layer_count_; ++layer) prefetch(&layers_[layer][set]);
  }

  // A free way of the set, or else the one to be replaced. None if all are pinned.
  Slot make_room(u32 set) {
    const auto [stalest, age] = find_stalest(set);
    for (Slot slot{set, age == kVacant ? stalest.way : 4 * layer_count_}; slot.way < ways_; ++slot.way) {
      if (slot.way == 4 * layer_count_) add_layer();
      if (!tag_at(slot) && !entry_at(slot).pinned) return slot;
    }
    if (lru_ && !priorities_ && age < kAncient && !entry_at(stalest).pinned) return stalest;
    return choose_victim(set);
  }
  void insert(Slot slot, u32 tag, Priority priority) {
    quad_of(slot).tags[slot.way % 4] = tag;
    lru_ ? lru_->inserted(rank_at(slot)) : policy_->inserted(rank_at(slot));
    if (priorities_ || priority != Priority::Normal) prioritise(slot, priority);
    ++size_;
  }
  void touch(Slot slot, Priority priority) {
    if (priority == Priority::Unchanged) return;
    lru_ ? lru_->hit(rank_at(slot)) : policy_->hit(rank_at(slot));
    if (priorities_ || priority != Priority::Normal) prioritise(slot, priority);
  }
  void remove(Slot slot) {
    quad_of(slot).tags[slot.way % 4] = 0;
    --size_;
  }

  // Removes a tag, if it is there, once the host has had time to fetch its set. Whoever uses this must `settle` each
  // set before searching it or making room in it.
  void remove_soon(u32 set, u32 tag) {
    expect(set);
    if (leaving_set_ != kNoSet) finish_removal();
    leaving_set_ = set;
    leaving_tag_ = tag;
  }
  void settle(u32 set) {
    if (set == leaving_set_) finish_removal();
  }

  u32 tag_at(Slot slot) const { return quad_of(slot).tags[slot.way % 4]; }
  Entry& entry_at(Slot slot) const { return quad_of(slot).entries[slot.way % 4]; }

  // `visit` may remove the slot.
  template <class Visit>
  void for_each(Visit visit) const {
    for (u32 first = 0; first < 4 * layer_count_; first += 4) {
      for (u32 set = 0; set < sets() && !empty(); ++set) {
        for (Slot slot{set, first}; slot.way < first + 4; ++slot.way) {
          if (tag_at(slot)) visit(slot);
        }
      }
    }
  }

 private:
  static constexpr u32 kMostWays = 64, kNoSet = ~0U;
  // An age shares a word with its way, so the few from kAncient on count as equal, and the policy has to choose.
  static constexpr u32 kAncient = 1 << 20, kVacant = ~0U / kMostWays;
  using Four = u32 __attribute__((vector_size(16)));
  // Four ways of a set, in one line of the host's cache.
  struct Quad {
    Four tags;
    std::array<u32, 4> ranks;
    std::array<Entry, 4> entries;
  };
  static_assert(sizeof(Quad) == 64);
  struct SetPriorities {
    Replacement::WayMask evict_first, evict_last;
  };

  template <class Object>
  Object* one_per_set() {
    return static_cast<Object*>(zeroed_.allocate(sizeof(Object) * most_sets_, 64));
  }
  Quad& quad_of(Slot slot) const { return layers_[slot.way / 4][slot.set]; }
  u32& rank_at(Slot slot) const { return quad_of(slot).ranks[slot.way % 4]; }

  [[gnu::noinline]] void add_layer() { layers_[layer_count_++] = one_per_set<Quad>(); }

  [[gnu::noinline]] void finish_removal() {
    if (const Slot slot = find(std::exchange(leaving_set_, kNoSet), leaving_tag_); slot.exists()) remove(slot);
  }

  static Four larger(Four a, Four b) { return a > b ? a : b; }
  static u32 largest(Four four) {
    four = larger(four, __builtin_shufflevector(four, four, 2, 3, 0, 1));
    return larger(four, __builtin_shufflevector(four, four, 1, 0, 3, 2))[0];
  }
  // The lowest vacant way, or else the least recently used; and its age. It takes no notice of pins.
  std::pair<Slot, u32> find_stalest(u32 set) const {
    const u32 clock = lru_ ? lru_->clock() : 0;
    Four stalest{}, ways{0, 1, 2, 3};
    for (u32 layer = 0; layer < layer_count_; ++layer, ways += 4) {
      const Quad& quad = layers_[layer][set];
      const Four ages = clock - std::bit_cast<Four>(quad.ranks);
      const Four keys = ((ages < kAncient ? ages : kAncient) | (quad.tags == 0)) * kMostWays + (kMostWays - 1 - ways);
      stalest = larger(stalest, keys & (ways < ways_));
    }
    const u32 key = largest(stalest);
    return {{set, ~key % kMostWays}, key / kMostWays};
  }

  [[gnu::noinline]] Slot choose_victim(u32 set) {
    std::array<u32, kMostWays> ranks;
    u64 pinned = 0;
    for (size_t layer = 0; layer < layer_count_; ++layer) {
      const Quad& quad = layers_[layer][set];
      std::ranges::copy(quad.ranks, &ranks[4 * layer]);
      u32 four = 0;
      for (u32 way = 0; way < 4; ++way) four |= u32{quad.entries[way].pinned} << way;
      pinned |= u64{four} << 4 * layer;
    }
    u64 candidates = low_bits(ways_) & ~pinned;
    if (!candidates) return {set, Slot::kNoWay};
    if (priorities_) {
      const auto [first, last] = priorities_[set];
      if (candidates & first) candidates &= first;
      if (candidates & ~last) candidates &= ~last;
    }
    const u32 victim = policy_->victim({ranks.data(), ways_}, candidates);
    for (u32 way = 0; way < ways_ && !lru_; ++way) rank_at({set, way}) = ranks[way];
    return {set, victim};
  }

  [[gnu::noinline]] void prioritise(Slot slot, Priority priority) {
    if (!priorities_) priorities_ = one_per_set<SetPriorities>();
    const auto assign = [&](u64& mask, bool value) { mask = (mask & ~(u64{1} << slot.way)) | u64{value} << slot.way; };
    assign(priorities_[slot.set].evict_first, priority == Priority::EvictFirst);
    assign(priorities_[slot.set].evict_last, priority == Priority::EvictLast);
  }

  u32 ways_, most_sets_, layer_count_ = 0, size_ = 0;
  u32 leaving_set_ = kNoSet, leaving_tag_ = 0;
  Placement placement_;
  LeastRecentlyUsed* lru_;  // the usual policy, which is called directly
  SetPriorities* priorities_ = nullptr;
  std::array<Quad*, kMostWays / 4> layers_{};
  std::unique_ptr<Replacement> policy_;
  std::pmr::memory_resource& zeroed_;
};

// Something more for each slot of a TagArray, zero at first.
template <class Object>
class WayTable {
 public:
  WayTable(u32 sets, std::pmr::memory_resource& zeroed) : ways_(&zeroed), sets_(sets) {}

  Object& operator[](Slot slot) {
    if (!has(slot.way)) [[unlikely]] {
      add(slot.way);
    }
    return ways_[slot.way][slot.set];
  }
  void expect(Slot slot) const {
    if (has(slot.way)) expect_existing(slot);
  }
  void expect_set(u32 set) const {
    for (u32 way = 0; has(way); ++way) expect_existing({set, way});
  }

 private:
  bool has(u32 way) const { return way < ways_.size() && ways_[way]; }
  void expect_existing(Slot slot) const { prefetch(static_cast<const void*>(&ways_[slot.way][slot.set])); }
  [[gnu::noinline]] void add(u32 way) {
    ways_.resize(std::max<size_t>(ways_.size(), round_up(way + 1, 8)));
    ways_[way] = ways_.get_allocator().template allocate_object<Object>(sets_);
  }

  std::pmr::vector<Object*> ways_;
  u32 sets_;
};

}  // namespace warpline::arch
