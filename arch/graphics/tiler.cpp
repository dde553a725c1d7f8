#include "arch/graphics/tiler.h"

namespace warpline::arch::graphics {
namespace {

u32 vertex_bytes(const Draw& draw) { return 4 * draw.vertex.outputs; }
u64 address_of(const ShadedLane& vertex) {
  return vertex.wave->binned_address + u64{vertex.lane} * vertex_bytes(vertex.wave->draw);
}

}  // namespace

Tiler::Tiler(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu)
    : Unit(name, partition), memory("memory", *this, Client::Geometry, line_bytes_from(gpu, Level::L2)), gpu_(gpu) {}

std::vector<Tiler::BinLevel> Tiler::levels_for(const Pass& pass) const {
  std::vector<BinLevel> levels;
  for (u32 side = gpu_.tile.side, first = 0;; side *= 2, first = levels.back().end) {
    const u32 across = divide_up(pass.width(), side), down = divide_up(pass.height(), side);
    levels.push_back({side, across, first, first + across * down});
    if (across <= 2 && down <= 2) return levels;
  }
}

u64 Tiler::heap_bytes(const Pass& pass) const {
  u64 bytes = kSegmentBytes + u64{levels_for(pass).back().end} * (kHeaderBytes + kChunkBytes);
  for (const Draw& draw : pass.draws)
    bytes += u64{draw.triangles} * (3 * (vertex_bytes(draw) + kSegmentBytes) + kMostPieces * 4 * kEntryBytes);
  return bytes;
}

void Tiler::begin_pass(const Pass& pass, u64 heap) {
  screen_ = screen_of(pass);
  levels_ = levels_for(pass);
  bins_.assign(levels_.back().end, {});
  heap_end_ = heap;
  headers_ = allocate(bins_.size() * kHeaderBytes);
  next_region_ = 0;
}

void Tiler::write(u64 address, u32 bytes) {
  memory.write(address, bytes);
  counters()[Counter::BinBytesWritten] += bytes;
}

void Tiler::read(u64 address, u32 bytes, MemoryAgent& agent, Transfer& transfer) {
  agent.read(transfer, address, bytes);
  counters()[Counter::BinBytesRead] += bytes;
}

// Only the vertices of triangles that survive culling are written. A triangle goes in the smallest bins of which it
// touches at most two by two.
void Tiler::take(const TrianglePointer& triangle) {
  const u32 bytes = vertex_bytes(triangle->draw());
  for (const ShadedLane& vertex : triangle->corners) {
    ShaderWave& wave = *vertex.wave;
    if (!wave.binned_lanes) wave.binned_address = allocate(u64{wave.lanes()} * bytes);
    if (!(wave.binned_lanes >> vertex.lane & 1)) write(address_of(vertex), bytes);
    wave.binned_lanes |= u64{1} << vertex.lane;
  }
  const Rectangle& bounds = triangle->bounds;
  const BinLevel& level = *std::ranges::find_if(levels_, [&](const BinLevel& each) {
    const auto fits = [&](u32 first, u32 end) { return (end - 1) / each.side - first / each.side < 2; };
    return fits(bounds.left, bounds.right) && fits(bounds.top, bounds.bottom);
  });
  bounds.for_each_cell(level.side, level.side, [&](u32 x, u32 y) {
    Bin& bin = bins_[level.index_of(x, y)];
    const u64 place = bin.triangles.size() % kChunkEntries;
    if (place == 0) {
      bin.chunks.push_back(allocate(kChunkBytes));
      write(headers_ + u64{level.index_of(x, y)} * kHeaderBytes, kHeaderBytes);
    }
    write(bin.chunks.back() + place * kEntryBytes, kEntryBytes);
    bin.triangles.push_back(triangles_.size());
  });
  memory.send();
  triangles_.push_back(triangle);
}

Rectangle Tiler::take_region() {
  const u32 side = 2 * gpu_.tile.side, across = divide_up(screen_.right, side);
  const u32 left = next_region_ % across * side, top = next_region_ / across * side;
  next_region_ += top < screen_.bottom;
  return Rectangle{left, top, left + side, top + side} & screen_;
}

std::vector<TrianglePointer> Tiler::read_lists(const Rectangle& tile, MemoryAgent& agent, Transfer& transfer) {
  std::vector<u32> numbers;
  for (const BinLevel& level : levels_) {
    const u32 index = level.index_of(tile.left, tile.top);
    const Bin& bin = bins_[index];
    read(headers_ + u64{index} * kHeaderBytes, kHeaderBytes, agent, transfer);
    for (size_t chunk = 0; chunk < bin.chunks.size(); ++chunk) {
      const u32 entries = std::min<size_t>(kChunkEntries, bin.triangles.size() - chunk * kChunkEntries);
      read(bin.chunks[chunk], entries * kEntryBytes, agent, transfer);
    }
    numbers.insert(numbers.end(), bin.triangles.begin(), bin.triangles.end());
  }
  std::ranges::sort(numbers);
  std::vector<TrianglePointer> triangles(numbers.size());
  std::ranges::transform(numbers, triangles.begin(), [&](u32 number) { return triangles_[number]; });
  return triangles;
}

void Tiler::read_vertices(const Triangle& triangle, MemoryAgent& agent, Transfer& transfer) {
  for (const ShadedLane& vertex : triangle.corners)
    read(address_of(vertex), vertex_bytes(triangle.draw()), agent, transfer);
}

}  // namespace warpline::arch::graphics
