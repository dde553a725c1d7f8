#include "sim/explain/check/memory_shadow.h"

#include <algorithm>
#include <utility>

namespace warpline::explain {

void MemoryShadow::undefine(u64 address, u64 bytes) { fill(address, bytes, 0xFF); }
void MemoryShadow::define(u64 address, u64 bytes) { fill(address, bytes, 0); }

void MemoryShadow::define_all() {
  untouched_.clear();
  pages_.clear();
}

bool MemoryShadow::is_untouched(u64 address) const {
  const auto after = untouched_.upper_bound(address);
  return after != untouched_.begin() && address < std::prev(after)->second;
}

u8* MemoryShadow::at(u64 address) {
  const auto make = [&] {
    Page page;
    page.fill(is_untouched(address) ? 0xFF : 0);
    return page;
  };
  return &pages_.at(address, make)[address % Pages::kPageBytes];
}

// Whole pages are kept as ranges, so that a vast allocation costs nothing until it is used.
void MemoryShadow::fill(u64 address, u64 bytes, u8 bits) {
  const u64 end = address + bytes;
  const u64 first_whole = std::min(round_up(address, Pages::kPageBytes), end);
  const u64 end_of_whole = std::max(end - end % Pages::kPageBytes, first_whole);
  for (const auto& [from, to] : {std::pair(address, first_whole), std::pair(end_of_whole, end)}) {
    if (from < to && (bits || may_be_undefined(from))) std::fill_n(at(from), to - from, bits);
  }
  if (first_whole == end_of_whole) return;
  for (u64 page = first_whole; page < end_of_whole; page += Pages::kPageBytes) pages_.erase(page);
  forget_untouched(first_whole, end_of_whole);
  if (bits) untouched_[first_whole] = end_of_whole;
}

void MemoryShadow::forget_untouched(u64 first, u64 end) {
  for (const u64 cut : {first, end}) {
    if (!is_untouched(cut)) continue;
    const auto range = std::prev(untouched_.upper_bound(cut));
    if (range->first < cut) untouched_[cut] = std::exchange(range->second, cut);
  }
  untouched_.erase(untouched_.lower_bound(first), untouched_.lower_bound(end));
}

}  // namespace warpline::explain
