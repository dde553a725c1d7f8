#include "arch/memory/tag_array.h"

namespace warpline::arch {

TagArray::TagArray(const CacheConfig& config, u32 most_sets, Arena& arena)
    : ways_(config.ways),
      padded_ways_(round_up(ways_, 4)),
      set_bytes_(round_up(3 * sizeof(u32) * padded_ways_ + sizeof(SetState), 64)),
      placement_(config.indexing, most_sets),
      policy_(Registry<Replacement>::make(config.replacement, config)),
      sets_(arena.zeroed<std::byte>(size_t{most_sets} * set_bytes_)),
      priorities_(arena.sparse<SetPriorities>(most_sets)) {}

TagArray::Slot TagArray::make_room(u32 set) {
  const SetState& state = state_of(set);
  if (const u64 vacant = ~(state.occupied | state.pinned) & low_bits(ways_)) {
    return {set, static_cast<u32>(std::countr_zero(vacant))};
  }
  u64 candidates = state.occupied & ~state.pinned;
  if (!candidates) return {set, Slot::kNoWay};
  if (has_priorities_) {
    const auto [first, last] = priorities_[set];
    if (candidates & first) candidates &= first;
    if (candidates & ~last) candidates &= ~last;
  }
  return {set, policy_->victim({ranks_of(set), ways_}, candidates)};
}

void TagArray::insert(Slot slot, u32 tag, Priority priority) {
  tags_of(slot.set)[slot.way] = tag;
  policy_->inserted(ranks_of(slot.set)[slot.way]);
  assign(state_of(slot.set).occupied, slot, true);
  if (has_priorities_ || priority != Priority::Normal) prioritise(slot, priority);
  ++size_;
}

void TagArray::remove(Slot slot) {
  tags_of(slot.set)[slot.way] = 0;
  assign(state_of(slot.set).occupied, slot, false);
  --size_;
}

void TagArray::prioritise(Slot slot, Priority priority) {
  has_priorities_ = true;
  assign(priorities_[slot.set].evict_first, slot, priority == Priority::EvictFirst);
  assign(priorities_[slot.set].evict_last, slot, priority == Priority::EvictLast);
}

}  // namespace warpline::arch
