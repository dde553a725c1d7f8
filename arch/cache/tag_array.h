// Sets of ways with a tag and an entry in each: what caches and TLBs have in common. The lowest free way is used first,
// and the host provides memory for a way when the first set needs it.
#pragma once

#include <memory_resource>
#include <utility>

#include "arch/engine/host_prefetch.h"
#include "arch/policies/indexing.h"
#include "arch/policies/replacement.h"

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
  TagArray(const CacheConfig& config, u32 most_sets, std::pmr::memory_resource& zeroed,
           const Environment& environment = {})
      : ways_(config.ways),
        most_sets_(most_sets),
        placement_(config.indexing, most_sets, environment),
        policy_(Registry<Replacement>::make(config.replacement, config, environment)),
        zeroed_(zeroed) {}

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
  void host_prefetch_set(u32 set) const {
    for (u32 layer = 0; layer < layer_count_; ++layer) host_prefetch(&layers_[layer][set]);
  }

  // A free way of the set, or else the one to be replaced. None if all are pinned.
  Slot make_room(u32 set, const Request& request) {
    Replacement::WayMask vacant = 0, pinned = 0;
    for (u32 layer = 0; layer < layer_count_; ++layer) {
      const Quad& quad = layers_[layer][set];
      vacant |= bits_of(quad.tags == 0) << 4 * layer;
      for (u32 way = 0; way < 4; ++way) pinned |= u64{quad.entries[way].pinned} << (4 * layer + way);
    }
    const Replacement::WayMask candidates = low_bits(ways_) & ~pinned;
    if (vacant & candidates) return {set, static_cast<u32>(std::countr_zero(vacant & candidates))};
    if (4 * layer_count_ < ways_) return {set, add_layer()};
    return {set, candidates ? choose_victim(set, candidates, request) : Slot::kNoWay};
  }
  void insert(Slot slot, u32 tag, Priority priority, const Request& request) {
    quad_of(slot).tags[slot.way % 4] = tag;
    policy_->about({&request, slot.set, slot.way}).inserted(rank_at(slot));
    if (priorities_ || priority != Priority::Normal) prioritise(slot, priority);
    ++size_;
  }
  void touch(Slot slot, Priority priority, const Request& request) {
    if (priority == Priority::Unchanged) return;
    policy_->about({&request, slot.set, slot.way}).hit(rank_at(slot));
    if (priorities_ || priority != Priority::Normal) prioritise(slot, priority);
  }
  void remove(Slot slot) {
    quad_of(slot).tags[slot.way % 4] = 0;
    --size_;
  }

  u32 tag_at(Slot slot) const { return quad_of(slot).tags[slot.way % 4]; }
  Entry& entry_at(Slot slot) const { return quad_of(slot).entries[slot.way % 4]; }

  // If more than `most` lines of its set pass the test, the next of them after `slot`: ways are filled in that order.
  template <class Test>
  Slot next_beyond(u32 most, Slot slot, Test test) const {
    if (4 * layer_count_ <= most) return {slot.set, Slot::kNoWay};
    Replacement::WayMask ways = 0;
    for (u32 layer = 0; layer < layer_count_; ++layer) {
      const Quad& quad = layers_[layer][slot.set];
      for (u32 way = 0; way < 4; ++way) ways |= u64{quad.tags[way] && test(quad.entries[way])} << (4 * layer + way);
    }
    if (std::cmp_less_equal(std::popcount(ways), most)) return {slot.set, Slot::kNoWay};
    const Replacement::WayMask later = ways & (~u64{1} << slot.way);
    return {slot.set, static_cast<u32>(std::countr_zero(later ? later : ways))};
  }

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
  static constexpr u32 kMostWays = 64;
  using Four = u32 __attribute__((vector_size(16)));
  // Four ways of a set, in one line of the host's cache. A layer has one for each set.
  struct Quad {
    Four tags;
    std::array<u32, 4> ranks;
    std::array<Entry, 4> entries;
  };
  static_assert(sizeof(Quad) == kHostLineBytes);
  struct SetPriorities {
    Replacement::WayMask evict_first, evict_last;
  };

  static u64 bits_of(Four flags) { return (flags[0] & 1) | (flags[1] & 2) | (flags[2] & 4) | (flags[3] & 8); }
  template <class Object>
  Object* one_per_set() {
    return static_cast<Object*>(zeroed_.allocate(sizeof(Object) * most_sets_, kHostLineBytes));
  }
  Quad& quad_of(Slot slot) const { return layers_[slot.way / 4][slot.set]; }
  u32& rank_at(Slot slot) const { return quad_of(slot).ranks[slot.way % 4]; }

  // Returns its first way.
  [[gnu::noinline]] u32 add_layer() {
    layers_[layer_count_] = one_per_set<Quad>();
    return 4 * layer_count_++;
  }

  u32 choose_victim(u32 set, Replacement::WayMask candidates, const Request& request) {
    if (priorities_) {
      const auto [first, last] = priorities_[set];
      if (candidates & first) candidates &= first;
      if (candidates & ~last) candidates &= ~last;
    }
    std::array<u32, kMostWays> ranks;
    for (size_t layer = 0; layer < layer_count_; ++layer)
      std::memcpy(&ranks[4 * layer], &layers_[layer][set].ranks, 16);
    const u32 victim = policy_->about({&request, set, Slot::kNoWay}).victim({ranks.data(), ways_}, candidates);
    if (victim >= ways_ || !(candidates >> victim & 1))
      throw InputError("a replacement policy chose a way that was not a candidate");
    for (size_t layer = 0; layer < layer_count_; ++layer)
      std::memcpy(&layers_[layer][set].ranks, &ranks[4 * layer], 16);
    return victim;
  }

  [[gnu::noinline]] void prioritise(Slot slot, Priority priority) {
    if (!priorities_) priorities_ = one_per_set<SetPriorities>();
    const auto assign = [&](u64& mask, bool value) { mask = (mask & ~(u64{1} << slot.way)) | u64{value} << slot.way; };
    assign(priorities_[slot.set].evict_first, priority == Priority::EvictFirst);
    assign(priorities_[slot.set].evict_last, priority == Priority::EvictLast);
  }

  u32 ways_, most_sets_, layer_count_ = 0, size_ = 0;
  Placement placement_;
  std::unique_ptr<Replacement> policy_;
  SetPriorities* priorities_ = nullptr;
  std::array<Quad*, kMostWays / 4> layers_{};
  std::pmr::memory_resource& zeroed_;
};

// Something more for each slot of a TagArray, zero at first.
template <class Object>
class WayTable {
 public:
  WayTable(u32 sets, std::pmr::memory_resource& zeroed) : ways_(&zeroed), sets_(sets) {}

  Object& operator[](Slot slot) {
    if (!has(slot.way)) add(slot.way);
    return ways_[slot.way][slot.set];
  }
  void host_prefetch_set(u32 set) const {
    for (u32 way = 0; has(way); ++way) host_prefetch(static_cast<const void*>(&ways_[way][set]));
  }

 private:
  bool has(u32 way) const { return way < ways_.size() && ways_[way]; }
  [[gnu::noinline]] void add(u32 way) {
    ways_.resize(std::max<size_t>(ways_.size(), round_up(way + 1, 8)));
    ways_[way] = ways_.get_allocator().template allocate_object<Object>(sets_);
  }

  std::pmr::vector<Object*> ways_;
  u32 sets_;
};

}  // namespace warpline::arch
