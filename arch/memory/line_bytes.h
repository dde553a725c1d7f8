// The bytes of a cache's lines. A slot gets a block when it first needs one, and a shorter line uses its part of that.
#pragma once

#include <utility>

#include "arch/base/quarters.h"
#include "arch/memory/tag_array.h"

namespace warpline::arch {

class LineBytes {
 public:
  // A GPU has hundreds of instruction and constant caches, and most use only a few lines: those are not `busy`.
  LineBytes(u32 sets, bool busy, Quarters& quarters, Arena& arena)
      : way_bits_(busy ? 3 : 0), blocks_(sets << way_bits_, quarters), arena_(arena) {}

  u8* at(Slot slot) {
    BlockData*& block = blocks_[place_of(slot)];
    return (block ? block : block = new_block())->data();
  }
  // These fetch where the bytes are, not the bytes.
  void expect(Slot slot) const { blocks_.expect(place_of(slot)); }
  void expect_set(u32 set) const { blocks_.expect_set(set << way_bits_); }

 private:
  // Eight ways of a busy cache's set share a line of the host's cache, which can be fetched before the way is known.
  Slot place_of(Slot slot) const {
    return {slot.set << way_bits_ | (slot.way & ((1U << way_bits_) - 1)), slot.way >> way_bits_};
  }

  [[gnu::noinline]] BlockData* new_block() {
    const size_t count = 2 << way_bits_;
    if (spare_.empty()) spare_ = {arena_.zeroed<BlockData>(count), count};
    return std::exchange(spare_, spare_.subspan(1)).data();
  }

  u32 way_bits_;
  WayTable<BlockData*> blocks_;
  std::span<BlockData> spare_;
  Arena& arena_;
};

}  // namespace warpline::arch
