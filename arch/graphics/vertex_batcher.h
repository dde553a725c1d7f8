// Cuts a draw's indices into batches. A vertex is shaded again unless a FIFO of its batch's recent indices has it.
#pragma once

#include <deque>

#include "arch/graphics/shader_wave.h"

namespace warpline::arch::graphics {

class VertexBatcher {
 public:
  explicit VertexBatcher(const GpuConfig& gpu) : config_(gpu.vertex), lanes_(wave_lanes(gpu)) {}

  // `indices` are the triangle's own bytes, if the draw has any. Throws a Fault if one is out of range.
  Corners add_triangle(const Draw& draw, u32 number, const u8* indices);
  bool is_open(const WavePointer& wave) const { return wave == open_; }
  // Lets the vertices so far be shaded.
  void close_wave();

  std::deque<WavePointer> closed;  // for the caller to take

 private:
  using Recent = std::pair<u32, ShadedLane>;

  std::deque<Recent>::iterator find(u32 index) { return std::ranges::find(fifo_, index, &Recent::first); }
  ShadedLane add_vertex(const Draw& draw, u32 index);
  void end_batch();

  const VertexConfig& config_;
  u32 lanes_, vertices_ = 0, triangles_ = 0;
  std::deque<Recent> fifo_;
  WavePointer open_;
};

// The address of a triangle's first index.
inline u64 address_of_indices(const Draw& draw, u32 triangle) {
  return draw.indices + (draw.first + u64{3} * triangle) * draw.index_bytes;
}

// Calls `read(address, bytes, into)` for each attribute of each of the wave's vertices.
void for_each_attribute(ShaderWave& wave, auto read) {
  for (const Attribute& attribute : wave.draw.vertex.attributes) {
    for (u32 lane = 0; lane < wave.lanes(); ++lane) {
      u32* words = wave.lane(lane);
      read(attribute.address + u64{attribute.stride} * words[0], 4 * attribute.components,
           words + attribute.first_word);
    }
  }
}

}  // namespace warpline::arch::graphics
