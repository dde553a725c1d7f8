// The lines of one cache. Memory is taken for a line when it is first needed.
#pragma once

#include "arch/base/packet.h"
#include "arch/base/pool.h"
#include "arch/memory/tag_array.h"

namespace warpline::arch {

// A line doubles as the miss-status register of its own fills. If it is dropped while they are pending, it leaves the
// tags but lives on for the reads that wait for it.
struct Line {
  ByteMask written;       // by stores: newer than any fill, and dirty in a write-back cache
  Chain<Packet> waiting;  // reads, in order; behind an atomic that waits, everything
  Cycle ready_at;
  u32 set : 24;
  u32 way : 8;
  u32 number;
  u32 generation;  // the cache's, when the line was allocated
  SectorMask present : 4;
  SectorMask pending : 4;
  bool dirty : 1, local : 1, copied_by_peer : 1, blocked : 1, prefetched : 1;
  BlockData data;  // a shorter line uses its part of the block

  TagArray::Slot slot() const { return {set, way}; }
};

class LineStore {
 public:
  explicit LineStore(std::pmr::memory_resource& arena) : arena_(arena) {}

  Line& operator[](u32 number) const { return (*chunks_[number / kChunk])[number % kChunk]; }

  Line& take() {
    u32 number = used_;
    if (free_.empty()) {
      if (used_++ == chunks_.size() * kChunk) chunks_.push_back(new (arena_.allocate(sizeof(Chunk), 64)) Chunk);
    } else {
      number = free_.back();
      free_.pop_back();
    }
    Line& line = (*this)[number];
    line.number = number;
    line.written = 0;
    line.ready_at = 0;
    line.present = line.pending = 0;
    line.dirty = line.local = line.copied_by_peer = line.blocked = line.prefetched = false;
    return line;
  }
  void give_back(const Line& line) { free_.push_back(line.number); }
  bool empty() const { return free_.size() == used_; }

 private:
  static constexpr u32 kChunk = 32;
  using Chunk = std::array<Line, kChunk>;

  std::pmr::memory_resource& arena_;
  std::vector<Chunk*> chunks_;
  std::vector<u32> free_;
  u32 used_ = 0;
};

}  // namespace warpline::arch
