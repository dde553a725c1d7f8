#include "sim/explain/check/access_history.h"

namespace warpline::explain {

u32 AccessHistory::add(const WarpAccess& access) {
  constexpr size_t kMostAccesses = 1 << 23;
  u32& number = recent_[split_mix(access.block << 8 | access.warp, access.origin) % recent_.size()];
  // Each copy is waited for by itself.
  const bool can_share = access.kind != WarpAccess::Kind::Copying;
  if (can_share && number && number < accesses_.size() && accesses_[number] == access) return number;
  if (accesses_.size() == kMostAccesses) clear();
  accesses_.push_back(access);
  return number = accesses_.size() - 1;
}

void AccessHistory::finish_copy(u32 number, u32 time) {
  if (number >= accesses_.size() || accesses_[number].kind != WarpAccess::Kind::Copying) return;
  accesses_[number].kind = WarpAccess::Kind::Plain;
  accesses_[number].time = time;
}

std::span<AccessHistory::Cell> AccessHistory::cells(u64 address, u32 bytes) {
  constexpr u32 kWordBytes = 4;
  std::vector<Cell>& page = pages_.at(address, [] { return std::vector<Cell>(Pages::kPageBytes / kWordBytes); });
  if (bytes < kWordBytes && page.size() < Pages::kPageBytes) {
    std::vector<Cell> narrow(Pages::kPageBytes);
    for (size_t byte = 0; byte < narrow.size(); ++byte) {
      narrow[byte] = page[byte / kWordBytes];
      narrow[byte].value = narrow[byte].value >> byte % kWordBytes * 8 & 0xFF;
    }
    page = std::move(narrow);
  }
  const u32 cell_bytes = page.size() == Pages::kPageBytes ? 1 : kWordBytes;
  return std::span(page).subspan(address % Pages::kPageBytes / cell_bytes, bytes / cell_bytes);
}

void AccessHistory::clear() {
  pages_.clear();
  accesses_.resize(1);
}

}  // namespace warpline::explain
