#include "arch/graphics/geometry_unit.h"

namespace warpline::arch::graphics {

GeometryUnit::GeometryUnit(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu)
    : Unit(name, partition),
      memory("memory", *this, Client::Geometry, line_bytes_from(gpu, Level::Attribute)),
      gpu_(gpu),
      triangle_cost_(Throughput::cost_of(
          1 / (gpu.is_tiled() ? gpu.tile.triangles_per_cycle : gpu.raster.units * gpu.raster.triangles_per_cycle))) {}

void GeometryUnit::begin_pass(const Pass& pass) {
  pass_ = &pass;
  next_draw_ = next_triangle_ = 0;
}

void GeometryUnit::tick() {
  assemble_triangles();
  batch_vertices();
  read_indices();
  fetch_attributes();
  if (is_done()) wake_waiters();
}

void GeometryUnit::read_indices() {
  while (next_draw_ < pass_->draws.size() && indices_.size() * Indices::kTriangles < gpu_.vertex.queue) {
    const Draw& draw = pass_->draws[next_draw_];
    const u32 count = std::min(Indices::kTriangles, draw.triangles - next_triangle_);
    Indices& indices = indices_.emplace_back(Indices{&draw, next_triangle_, count});
    if (draw.indices) {
      memory.read(indices.transfer, address_of_indices(draw, next_triangle_), 3 * count * draw.index_bytes,
                  indices.bytes.data());
      memory.send();
    } else {
      wake(now() + 1);
    }
    next_triangle_ += count;
    if (next_triangle_ == draw.triangles) next_triangle_ = 0, ++next_draw_;
  }
}

void GeometryUnit::batch_vertices() {
  while (!indices_.empty() && triangles_.size() < gpu_.vertex.queue && has_arrived(indices_.front().transfer)) {
    Indices& indices = indices_.front();
    const u8* bytes = &indices.bytes[size_t{3} * indices.taken * indices.draw->index_bytes];
    triangles_.push_back(batcher_.add_triangle(*indices.draw, indices.first + indices.taken, bytes));
    if (++indices.taken == indices.count) indices_.pop_front();
    wake(now() + 1);
  }
  // A full queue cannot wait for more vertices to fill the wave that its oldest triangle needs.
  const auto is_open = [&](const ShadedLane& corner) { return batcher_.is_open(corner.wave); };
  if (triangles_.size() == gpu_.vertex.queue && std::ranges::any_of(triangles_.front(), is_open)) batcher_.close_wave();
}

// Without an attribute cache, the shader loads its attributes itself.
void GeometryUnit::fetch_attributes() {
  for (; !batcher_.closed.empty(); batcher_.closed.pop_front()) {
    const WavePointer& wave = batcher_.closed.front();
    Transfer& transfer = fetching_.emplace_back(wave, Transfer{}).second;
    counters()[Counter::VerticesShaded] += wave->lanes();
    ++counters()[Counter::VertexWaves];
    if (!gpu_.attribute.size_kib) continue;
    for_each_attribute(*wave, [&](u64 address, u32 bytes, u32* into) { memory.read(transfer, address, bytes, into); });
    memory.send();
  }
  for (; !fetching_.empty() && has_arrived(fetching_.front().second); fetching_.pop_front())
    launcher->shade_vertices(std::move(fetching_.front().first), *this);
}

void GeometryUnit::assemble_triangles() {
  const auto is_shaded = [](const ShadedLane& corner) { return corner.wave->is_shaded; };
  for (; !triangles_.empty() && std::ranges::all_of(triangles_.front(), is_shaded); triangles_.pop_front()) {
    if (!has_come(assembler_.free_at())) return;
    for (int consumer = 0; consumer < consumers.size(); ++consumer) {
      if (!consumers[consumer]->has_room(*this)) return;
    }
    const std::vector<TrianglePointer> pieces = set_up(triangles_.front(), *pass_);
    assembler_.reserve(now(), triangle_cost_ * std::max<size_t>(1, pieces.size()));
    ++counters()[Counter::Triangles];
    counters()[Counter::CulledTriangles] += pieces.empty();
    for (const TrianglePointer& piece : pieces) {
      for (int consumer = 0; consumer < consumers.size(); ++consumer) consumers[consumer]->take(piece);
    }
  }
}

}  // namespace warpline::arch::graphics
