// The front of the pipeline: it reads indices, has vertices shaded, and sets up their triangles in order.
#pragma once

#include "arch/graphics/memory_agent.h"
#include "arch/graphics/triangle.h"
#include "arch/graphics/vertex_batcher.h"
#include "arch/graphics/wave_launcher.h"

namespace warpline::arch::graphics {

class TrianglePort : public virtual sc_core::sc_interface {
 public:
  virtual bool has_room(Unit& asker) = 0;
  virtual void take(const TrianglePointer& triangle) = 0;
};

class GeometryUnit final : public Unit {
 public:
  GeometryUnit(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu);

  MemoryAgent memory;
  sc_core::sc_port<WaveLauncher> launcher{"launcher"};
  sc_core::sc_port<TrianglePort, 0> consumers{"consumers"};  // each gets every triangle

  void begin_pass(const Pass& pass);
  bool is_done(Unit& asker) { return holds_for(asker, is_done()); }

 private:
  // Of consecutive triangles.
  struct Indices {
    static constexpr u32 kTriangles = 32;

    const Draw* draw;
    u32 first, count, taken = 0;
    Transfer transfer;
    std::array<u8, size_t{kTriangles} * 3 * 4> bytes;
  };

  bool is_done() const { return next_draw_ == pass_->draws.size() && indices_.empty() && triangles_.empty(); }
  void tick() override;
  void read_indices();
  void batch_vertices();
  void fetch_attributes();
  void assemble_triangles();

  const GpuConfig& gpu_;
  const Pass* pass_ = nullptr;
  u32 next_draw_ = 0, next_triangle_ = 0;
  std::deque<Indices> indices_;
  VertexBatcher batcher_{gpu_};
  std::deque<std::pair<WavePointer, Transfer>> fetching_;
  std::deque<Corners> triangles_;
  Resource assembler_{counters()[Busy::Assembler]};
  Throughput::Cost triangle_cost_;
};

}  // namespace warpline::arch::graphics
