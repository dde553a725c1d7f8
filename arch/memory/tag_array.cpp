#include "arch/memory/tag_array.h"

namespace warpline::arch {

void TagArray::resize(u32 sets) {
  placement_.resize(sets);
  words_.clear();
  states_.clear();
}

TagArray::Slot TagArray::make_room(u32 set) {
  if (words_.empty()) {
    words_.resize(first_word(sets()) + 3);  // `find` reads in fours
    states_.resize(sets());
  }
  const SetState& state = states_[set];
  if (const u64 vacant = ~state.occupied & low_bits(ways_)) return {set, static_cast<u32>(std::countr_zero(vacant))};
  u64 candidates = state.occupied & ~state.pinned;
  if (!candidates) return {set, Slot::kNoWay};
  if (candidates & state.evict_first) candidates &= state.evict_first;
  if (candidates & ~state.evict_last) candidates &= ~state.evict_last;
  return {set, policy_->victim({&words_[first_word(set) + ways_], ways_}, candidates)};
}

void TagArray::insert(Slot slot, u32 tag, u32 number, Priority priority) {
  u32* word = &words_[first_word(slot.set) + slot.way];
  word[0] = tag;
  policy_->inserted(word[ways_]);
  word[2 * ways_] = number;
  assign(states_[slot.set].occupied, slot, true);
  prioritise(slot, priority);
}

void TagArray::remove(Slot slot) {
  words_[first_word(slot.set) + slot.way] = 0;
  assign(states_[slot.set].occupied, slot, false);
  pin(slot, false);
}

}  // namespace warpline::arch
