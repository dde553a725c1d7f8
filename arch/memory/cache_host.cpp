// What the host does to a cache while nothing is in flight.
#include "arch/memory/cache.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {

void Cache::resize(u64 bytes) {
  const u64 set_bytes = u64{config_.ways} * config_.line_bytes;
  if (bytes < set_bytes) bytes = 0;
  if (bytes == bytes_) return;
  publish(0, kNever, true);
  bytes_ = bytes;
  tags_.resize(std::max<u64>(1, bytes / set_bytes));
}

void Cache::before_launch(bool cache_actions) {
  const std::string_view action = cache_actions ? std::string_view(config_.between_launches) : "keep";
  if (lines_.empty() || (action == "keep" && !has_local_lines_)) return;
  has_local_lines_ = false;
  tags_.for_each([&](TagArray::Slot slot) {
    Line& line = lines_[tags_.number_at(slot)];
    // Local memory ends with its launch.
    if (action != "keep" && line.dirty && !line.local) {
      count(CacheCounter::WriteBackSectors, count_sectors(sectors_touched(line.written)));
      store_to_memory(line);
      line.dirty = false;
    }
    if (action == "invalidate" || line.local) forget(line);
  });
}

void Cache::publish(u64 address, u64 bytes, bool drop) {
  if (lines_.empty() || bytes == 0) return;
  const u64 first = address >> line_shift_, last = (address + bytes - 1) >> line_shift_;
  const auto visit = [&](Line& line) {
    if (line.dirty && !line.local) store_to_memory(line);
    if (drop) forget(line);
  };
  if (last - first < tags_.capacity() / 4) {
    for (u64 tag = first; tag <= last; ++tag) {
      if (Line* line = look_up(tag << line_shift_).line) visit(*line);
    }
    return;
  }
  tags_.for_each([&](TagArray::Slot slot) {
    if (tags_.tag_at(slot) >= first && tags_.tag_at(slot) <= last) visit(lines_[tags_.number_at(slot)]);
  });
}

void Cache::preload(u64 address, u64 bytes) {
  Packet cause;
  for (u64 at = address; at < address + std::min(bytes, bytes_); at += config_.line_bytes) {
    Lookup where = look_up(at);
    if (where.line || !allocate(cause, where)) continue;
    std::memcpy(where.line->data.data(), memory_.host(block_of(where.tag)), kMaxLineBytes);
    where.line->present = round_sectors(1 << at / kSectorBytes % kSectorsPerBlock, config_.line_bytes);
  }
}

void Cache::reload() {
  tags_.for_each([&](TagArray::Slot slot) {
    std::memcpy(lines_[tags_.number_at(slot)].data.data(), memory_.host(block_of(tags_.tag_at(slot))), kMaxLineBytes);
  });
}

void Cache::store_to_memory(const Line& line) {
  copy_bytes(memory_.host(block_of(tags_.tag_at(line.slot()))), line.data.data(), line.written);
}

void Cache::forget(const Line& line) {
  tags_.remove(line.slot());
  lines_.give_back(line);
}

std::optional<u8> Cache::peek(u64 address) {
  const u32 offset = address % kMaxLineBytes;
  const Line* line = look_up(address).line;
  if (line && line->dirty && (line->written >> offset & 1)) return line->data[offset];
  const OwnPacket* newest = nullptr;
  for (const OwnPacket* own : packets_.all()) {
    const OwnPacket& packet = *own;
    const bool holds = packet.serial && packet.address == address - offset && (packet.bytes >> offset & 1);
    if (holds && (!newest || packet.serial > newest->serial)) newest = &packet;
  }
  return newest ? std::optional(newest->data[offset]) : std::nullopt;
}

}  // namespace warpline::arch
