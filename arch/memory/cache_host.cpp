// What the host does to a cache while nothing is in flight. Memory has every byte by then, but for local ones, which
// end with their launch.
#include "arch/memory/cache.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {

void Cache::resize(u64 bytes) {
  const u64 set_bytes = u64{config_.ways} * config_.line_bytes;
  if (bytes < set_bytes) bytes = 0;
  if (bytes == bytes_) return;
  forget(0, kNever);
  bytes_ = bytes;
  tags_.resize(std::max<u64>(1, bytes / set_bytes));
}

void Cache::before_launch(bool cache_actions) {
  const std::string_view action = cache_actions ? std::string_view(config_.between_launches) : "keep";
  const bool cleans = action != "keep", empties = action == "invalidate";
  if (!cleans && !has_local_lines_) return;
  has_local_lines_ = false;
  tags_.for_each([&](Slot slot) {
    Line& line = line_at(slot);
    if (cleans && !line.local) count(CacheCounter::WriteBackSectors, count_sectors(line.dirty));
    if (cleans) line.dirty = 0;
    if (empties || line.local) tags_.remove(slot);
  });
}

void Cache::forget(u64 address, u64 bytes) {
  if (tags_.empty() || bytes == 0) return;
  const u64 first = address >> line_shift_, last = (address + bytes - 1) >> line_shift_;
  if (last - first >= tags_.capacity() / 4) {
    return tags_.for_each([&](Slot slot) {
      if (tags_.tag_at(slot) >= first && tags_.tag_at(slot) <= last) tags_.remove(slot);
    });
  }
  for (u64 tag = first; tag <= last; ++tag) {
    const u64 at = tag << line_shift_;
    if (const Lookup where = look_up(tag, level_, twin && map_->home_of(at) != instance_); where.line)
      tags_.remove(where.slot);
  }
}

void Cache::preload(u64 address, u64 bytes) {
  for (u64 at = address; at < address + std::min(bytes, bytes_); at += config_.line_bytes) {
    Lookup where = look_up(at >> line_shift_, level_);
    if (where.line || !allocate(Client::Global, {}, where)) continue;
    take_own_bytes(where.slot, block_of(where.tag));
    where.line->present = round_sectors(1 << at / kSectorBytes % kSectorsPerBlock, config_.line_bytes);
  }
}

std::optional<u8> Cache::peek(u64 address) {
  const u32 offset = address % kMaxLineBytes;
  if (const Lookup where = look_up(address >> line_shift_, level_);
      where.line && (where.line->dirty >> offset / kSectorBytes & 1)) {
    const ByteMask written = where.line->partly_written ? written_[where.slot] : 0;
    if ((bytes_in(where.line->present) | written) >> offset & 1) return data_at(where.slot)[offset];
  }
  const WriteBack* newest = nullptr;
  for (const WriteBack& packet : write_backs_.all()) {
    const bool holds = packet.serial && packet.address() == address - offset && (packet.written >> offset & 1);
    if (holds && (!newest || packet.serial > newest->serial)) newest = &packet;
  }
  return newest ? std::optional(newest->contents[offset]) : std::nullopt;
}

void Cache::stop_borrowing(BlockRange blocks) {
  if (!has_borrowed_) return;
  has_borrowed_ = false;
  const auto must_stop = [&](u32 block) {
    has_borrowed_ |= !blocks.holds(block);
    return blocks.holds(block);
  };
  // Their lines get bytes below, or got them when they were dropped.
  for (Fill& fill : fills_.all()) {
    if (!fill.hints.may_borrow || !must_stop(fill.block)) continue;
    fill.hints.may_borrow = false;
    fill.data = data_at(fill.slot());
  }
  tags_.for_each([&](Slot slot) {
    const u32 block = block_of(tags_.tag_at(slot));
    if (line_at(slot).borrows && must_stop(block)) take_own_bytes(slot, block);
  });
}

}  // namespace warpline::arch
