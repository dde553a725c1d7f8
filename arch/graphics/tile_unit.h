// A core's part in the second phase of a tile-based pass. It loads or clears tiles in its tile memory, has their
// triangles drawn there, and stores them. The core's back end uses that memory in place of caches.
#pragma once

#include "arch/graphics/rasteriser.h"
#include "arch/graphics/tiler.h"

namespace warpline::arch::graphics {

class TileUnit final : public Unit, public MemoryPort {
 public:
  TileUnit(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu);

  MemoryAgent memory;
  sc_core::sc_port<Tiler> tiler{"tiler"};
  sc_core::sc_port<Rasteriser> rasteriser{"rasteriser"};

  void draw_tiles(const Pass& pass);
  bool is_done(Unit& asker) { return holds_for(asker, !pass_) && memory.is_free(asker); }
  Cycle try_send(Packet& packet) override;

 private:
  struct Tile {
    Rectangle area;
    std::vector<TrianglePointer> triangles;
    Transfer transfer;
    bool has_asked_for_vertices = false;
    u32 sent = 0, work = 0;
  };

  void tick() override;
  bool begin_tile();
  bool send_triangles(Tile& tile);
  void end_tile(const Tile& tile);
  // Calls `visit(attachment, address)`.
  void for_each_segment(const Tile& tile, auto visit) const;

  const GpuConfig& gpu_;
  const Pass* pass_ = nullptr;
  u32 width_ = 0, height_ = 0, capacity_ = 0;  // of a tile, and in tiles
  std::deque<Rectangle> claimed_;
  std::deque<Tile> tiles_;
  std::unordered_map<u64, SegmentData> contents_;  // by address
};

}  // namespace warpline::arch::graphics
