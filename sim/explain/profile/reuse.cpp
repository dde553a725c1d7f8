#include "sim/explain/profile/reuse.h"

#include <algorithm>

namespace warpline::explain {

ReuseStack::Use ReuseStack::use(u64 line, arch::SectorMask sectors, arch::SectorMask missed, u32 capacity) {
  if (next_ == marks_.size()) renumber();
  const auto [found, is_new] = lines_.try_emplace(line);
  Entry& entry = found->second;
  Use use;
  if (!is_new) {
    use.distance = lines_.size() - marks_before(entry.place + 1);
    mark(entry.place, -1);
    if (entry.place < valid_from_) entry = {};
    if (*use.distance >= capacity) entry.kept = 0;
  }
  const auto count = [&](u32 mask) -> u64 { return std::popcount(missed & mask); };
  use.misses = {count(~entry.seen), count(entry.seen & ~entry.kept), count(entry.kept)};
  entry.seen |= sectors;
  entry.kept |= sectors;
  entry.place = next_++;
  mark(entry.place, 1);
  return use;
}

void ReuseStack::invalidate(u64 line) {
  if (const auto found = lines_.find(line); found != lines_.end()) found->second = {found->second.place};
}

void ReuseStack::mark(u32 place, int change) {
  for (u32 i = place; i < marks_.size(); i |= i + 1) marks_[i] += change;
}

u32 ReuseStack::marks_before(u32 place) const {
  u32 sum = 0;
  for (u32 i = place; i > 0; i &= i - 1) sum += marks_[i - 1];
  return sum;
}

// Closes the gaps between places, so that memory follows the lines touched and not the number of accesses.
void ReuseStack::renumber() {
  constexpr size_t kLeastPlaces = 64;
  for (auto& [line, entry] : lines_) entry.place = marks_before(entry.place);
  valid_from_ = marks_before(valid_from_);
  next_ = lines_.size();
  marks_.assign(std::max(kLeastPlaces, 3 * lines_.size()), 0);
  for (u32 place = 0; place < next_; ++place) mark(place, 1);
}

}  // namespace warpline::explain
