// The bytes of a cache's lines. A slot gets a segment when it first needs one, and a shorter line uses its part of
// that.
#pragma once

#include <utility>

#include "arch/cache/tag_array.h"
#include "arch/engine/partition_arena.h"
#include "arch/protocol/masks.h"

namespace warpline::arch {

class LineData {
 public:
  // A GPU has hundreds of instruction and constant caches, and most use only a few lines: those are not `busy`.
  LineData(u32 sets, bool busy, PartitionArena& local_arena, Arena& arena)
      : way_bits_(busy ? 3 : 0), segments_(sets << way_bits_, local_arena), arena_(arena) {}

  u8* at(Slot slot) {
    SegmentData*& segment = segments_[place_of(slot)];
    return (segment ? segment : segment = new_segment())->data();
  }
  // This fetches where the bytes are, not the bytes.
  void host_prefetch_set(u32 set) const { segments_.host_prefetch_set(set << way_bits_); }

 private:
  // Eight ways of a busy cache's set share a line of the host's cache, which can be fetched before the way is known.
  Slot place_of(Slot slot) const {
    return {slot.set << way_bits_ | (slot.way & ((1U << way_bits_) - 1)), slot.way >> way_bits_};
  }

  [[gnu::noinline]] SegmentData* new_segment() {
    const size_t count = 2 << way_bits_;
    if (spare_.empty()) spare_ = {arena_.zeroed<SegmentData>(count), count};
    return std::exchange(spare_, spare_.subspan(1)).data();
  }

  u32 way_bits_;
  WayTable<SegmentData*> segments_;
  std::span<SegmentData> spare_;
  Arena& arena_;
};

}  // namespace warpline::arch
