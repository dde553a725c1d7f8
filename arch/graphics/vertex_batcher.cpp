#include "arch/graphics/vertex_batcher.h"

#include <fmt/format.h>

#include "isa/base/errors.h"

namespace warpline::arch::graphics {

Corners VertexBatcher::add_triangle(const Draw& draw, u32 number, const u8* indices) {
  std::array<u32, 3> vertices{};
  u32 misses = 0;
  for (u32 corner = 0; corner < 3; ++corner) {
    u32& index = vertices[corner];
    if (draw.indices) {
      std::memcpy(&index, indices + size_t{corner} * draw.index_bytes, draw.index_bytes);
    } else {
      index = draw.first + 3 * number + corner;
    }
    if (index >= draw.vertices) {
      throw Fault(fmt::format("{}: triangle {} uses vertex {}, but the attributes have only {}", draw.place, number,
                              index, draw.vertices));
    }
    misses += find(index) == fifo_.end();
  }
  if ((config_.batch_triangles && triangles_ == config_.batch_triangles) ||
      (config_.batch_vertices && vertices_ + misses > config_.batch_vertices)) {
    end_batch();
  }
  ++triangles_;
  Corners corners{add_vertex(draw, vertices[0]), add_vertex(draw, vertices[1]), add_vertex(draw, vertices[2])};
  if (number + 1 == draw.triangles) end_batch();
  return corners;
}

ShadedLane VertexBatcher::add_vertex(const Draw& draw, u32 index) {
  if (const auto recent = find(index); recent != fifo_.end()) return recent->second;
  if (!open_) open_ = std::make_shared<ShaderWave>(draw, draw.vertex, lanes_);
  ShadedLane vertex{open_, open_->lanes()};
  *open_->add_lane() = index;
  ++vertices_;
  if (open_->is_full()) close_wave();
  fifo_.emplace_back(index, vertex);
  if (fifo_.size() > config_.fifo) fifo_.pop_front();
  return vertex;
}

void VertexBatcher::close_wave() {
  if (open_) closed.push_back(std::exchange(open_, nullptr));
}

void VertexBatcher::end_batch() {
  close_wave();
  fifo_.clear();
  vertices_ = triangles_ = 0;
}

}  // namespace warpline::arch::graphics
