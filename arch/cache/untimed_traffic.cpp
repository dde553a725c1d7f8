#include "arch/cache/untimed_traffic.h"

namespace warpline::arch {

// Only a line's home and its counterpart can have it. For a vast range it is quicker to go through all the tags.
void UntimedTraffic::invalidate(u64 address, u64 bytes) {
  const u64 last = address + bytes;
  if (std::ranges::any_of(transfers_, [&](Range range) { return range.first < last && address < range.end; })) settle();
  note_turnover(bytes);
  if (bytes >= capacity()) {
    for (const auto* slices : {&l2_, &l3_}) {
      for (L2Slice* slice : *slices) slice->invalidate_range(address, bytes);
    }
    return;
  }
  for (u64 first = address, end; first < last; first = end) {
    end = std::min(last, round_up(first + 1, config_.interleave_bytes));
    const u32 home = map_.home_of(first);
    l2_[home]->invalidate_range(first, end - first);
    if (config_.partitions > 1) l2_[map_.counterpart_of(home)]->invalidate_range(first, end - first);
    if (!l3_.empty()) l3_[map_.channel_of(home)]->invalidate_range(first, end - first);
  }
}

void UntimedTraffic::invalidate_all() {
  transfers_.clear();
  transfer_bytes_ = 0;
  invalidate(0, kNever);
}

void UntimedTraffic::transfer(u64 address, u64 bytes) {
  constexpr size_t kMostPutOff = 64;  // `invalidate` looks through them
  if (transfers_.empty() || transfers_.back().end != address) transfers_.push_back({address, address});
  transfers_.back().end += bytes;
  for (transfer_bytes_ += bytes; transfer_bytes_ > capacity();) {
    Range& oldest = transfers_.front();
    const u64 dropped = std::min(oldest.end - oldest.first, transfer_bytes_ - capacity());
    transfer_bytes_ -= dropped;
    oldest.first += dropped;
    if (oldest.first == oldest.end) transfers_.pop_front();
  }
  if (transfers_.size() > kMostPutOff) settle();
}

void UntimedTraffic::settle() {
  for (const auto [first, end] : transfers_) {
    for (u64 line = first - first % config_.line_bytes; line < end; line += config_.line_bytes)
      l2_[map_.home_of(line)]->warm(line, sectors_of_line(line, config_.line_bytes), 0, false);
  }
  transfers_.clear();
  note_turnover(std::exchange(transfer_bytes_, 0));
}

void UntimedTraffic::note_turnover(u64 bytes) {
  constexpr u64 kNegligibleShare = 64;
  turnover_ += std::min(bytes, capacity());
  if (turnover_ < capacity() / kNegligibleShare) return;
  resident_footprints_.clear();
  turnover_ = 0;
}

// A program that repeats itself within the L2 changes nothing there after its first rounds.
DramTraffic UntimedTraffic::warm(std::span<const isa::Footprint::Use> uses) {
  settle();
  u64 digest = 0;
  for (const isa::Footprint::Use use : uses) digest = split_mix(digest ^ join_words(use.segment, use.touched));
  if (resident_footprints_.contains(digest)) return {};
  DramTraffic traffic;
  for (const isa::Footprint::Use& use : uses) {
    for (SectorMask left = use.touched; left;) {
      const u64 address = use.address() + u64{kSectorBytes} * std::countr_zero(left);
      const SectorMask sectors = left & sectors_of_line(address, config_.line_bytes);
      left &= ~sectors;
      L2Slice::Warmed last_level = warm_line(address, sectors, use);
      if (!l3_.empty())
        last_level = l3_[map_.channel_of(map_.home_of(address))]->warm(address, sectors, sectors & use.written, false);
      traffic.read_bytes += u64{last_level.fetched} * kSectorBytes;
      traffic.write_bytes += u64{last_level.written_back} * kSectorBytes;
    }
  }
  if (traffic.bytes() == 0 && l3_.empty()) resident_footprints_.insert(digest);
  note_turnover(traffic.bytes());
  return traffic;
}

// Each half of the blocks stands for one partition. A line that timed blocks have read keeps the copy that it has, or
// the lack of one: a program that repeats itself places its blocks as before.
L2Slice::Warmed UntimedTraffic::warm_line(u64 address, SectorMask sectors, const isa::Footprint::Use& use) {
  const SectorMask written = sectors & use.written;
  if (config_.texture_only) return {count_sectors(sectors & ~written), count_sectors(written)};
  const u32 home = map_.home_of(address);
  const bool is_far = config_.partitions > 1 && (use.sides >> (1 - map_.partition_of(home)) & 1);
  L2Slice::Warmed warmed = l2_[home]->warm(address, sectors, written, is_far);
  if (warmed.has_copy)
    warmed.written_back += l2_[map_.counterpart_of(home)]->warm(address, sectors, 0, false).written_back;
  return warmed;
}

}  // namespace warpline::arch
