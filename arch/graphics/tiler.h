// The first phase of a tile-based pass: it lists each triangle in the bins that it touches. The lists and the vertices
// go to memory and are read back for each tile, but only for the traffic: the triangles themselves stay here.
#pragma once

#include "arch/graphics/geometry_unit.h"

namespace warpline::arch::graphics {

class Tiler final : public Unit, public TrianglePort {
 public:
  Tiler(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu);

  MemoryAgent memory;

  // The most that the pass's lists and vertices can take.
  u64 heap_bytes(const Pass& pass) const;
  void begin_pass(const Pass& pass, u64 heap);
  void end_pass() { triangles_.clear(); }
  bool has_room(Unit& asker) override { return memory.is_free(asker); }
  void take(const TrianglePointer& triangle) override;

  // For the second phase. Cores take a square of four bins at a time; none is left once this is empty.
  Rectangle take_region();
  // Reads the lists of the bins that hold a tile, and returns their triangles in order.
  std::vector<TrianglePointer> read_lists(const Rectangle& tile, MemoryAgent& agent, Transfer& transfer);
  void read_vertices(const Triangle& triangle, MemoryAgent& agent, Transfer& transfer);

 private:
  static constexpr u32 kHeaderBytes = 8, kEntryBytes = 8, kChunkBytes = 512;
  static constexpr u32 kChunkEntries = kChunkBytes / kEntryBytes;

  struct Bin {
    std::vector<u32> triangles;
    std::vector<u64> chunks;
  };
  // The bins of one size. Each level's are twice as wide as the last's.
  struct BinLevel {
    u32 index_of(u32 x, u32 y) const { return first + y / side * across + x / side; }

    u32 side, across, first, end;
  };

  std::vector<BinLevel> levels_for(const Pass& pass) const;
  u64 allocate(u64 bytes) { return std::exchange(heap_end_, heap_end_ + round_up(bytes, kSegmentBytes)); }
  void write(u64 address, u32 bytes);
  void read(u64 address, u32 bytes, MemoryAgent& agent, Transfer& transfer);

  const GpuConfig& gpu_;
  Rectangle screen_;
  std::vector<BinLevel> levels_;
  std::vector<Bin> bins_;
  std::vector<TrianglePointer> triangles_;
  u64 headers_ = 0, heap_end_ = 0;
  u32 next_region_ = 0;
};

}  // namespace warpline::arch::graphics
