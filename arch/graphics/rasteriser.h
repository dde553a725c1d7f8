// Turns triangles into quads for its part of the screen, and packs those that pass the early depth test into waves.
// Waves end in any order, but go on to the back ends in the order in which they were made.
#pragma once

#include "arch/graphics/geometry_unit.h"
#include "arch/graphics/rop.h"

namespace warpline::arch::graphics {

class Rasteriser final : public Unit, public TrianglePort, private QuadSource {
 public:
  // On a tile-based GPU, `instance` is its core.
  Rasteriser(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& gpu, u32 instance);

  sc_core::sc_port<Rop, 0> rops{"rops"};
  sc_core::sc_port<WaveLauncher> launcher{"launcher"};

  // `coarse_depth` may be null.
  void begin_pass(const Pass& pass, CoarseDepth* coarse_depth);
  bool has_room(Unit& asker) override { return holds_for(asker, jobs_.size() < kQueue); }
  void take(const TrianglePointer& triangle) override { take(triangle, screen_of(*pass_), work_); }
  // For one tile. `work` counts the triangle and its quads until they are finished.
  void take(const TrianglePointer& triangle, const Rectangle& within, u32& work);
  // No more triangles will come, so the last wave need not be full.
  bool has_finished(Unit& asker);

 private:
  static constexpr size_t kQueue = 256;  // triangles

  struct Job {
    TrianglePointer triangle;
    Rectangle within;
    u32* work;
  };
  struct FragmentWave {
    WavePointer wave;
    std::deque<RoutedQuad> quads;
  };

  void tick() override;
  bool start_triangle();
  bool send_quads();
  void send_shaded_quads();
  void close_wave();
  void finish_work(u32& work);
  Rop& rop_at(u32 x, u32 y) { return *rops[static_cast<int>(owner_of(x, y, rops.size()))]; }

  bool can_shade(Unit& asker) override;
  void shade(RoutedQuad quad) override;
  void retire(const RoutedQuad& quad) override;

  const GpuConfig& gpu_;
  u32 instance_;
  const Pass* pass_ = nullptr;
  CoarseDepth* coarse_depth_ = nullptr;
  std::deque<Job> jobs_;
  std::optional<Job> current_;
  std::vector<PixelBlock> blocks_;  // that it has left, the next one last
  const Draw* last_draw_ = nullptr;
  FragmentWave open_;
  std::deque<FragmentWave> waves_;
  u32 work_ = 0, in_early_test_ = 0, with_late_depth_ = 0;
  bool is_draining_ = false, has_all_triangles_ = false;
  Throughput setup_;
  Resource scanner_{counters()[Busy::Rasterisers]};
  Throughput::Cost triangle_cost_, quad_cost_;
};

}  // namespace warpline::arch::graphics
