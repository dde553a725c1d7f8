// One wave of vertices or fragments. It runs as a block, whose shared memory stands for the on-chip storage between the
// fixed units and the core: each lane finds its inputs there, and leaves its outputs in their place.
#pragma once

#include <cstring>
#include <memory>

#include "arch/graphics/pass.h"
#include "isa/exec/block_exchange.h"

namespace warpline::arch::graphics {

class ShaderWave {
 public:
  ShaderWave(const Draw& of_draw, const Routine& routine, u32 most_lanes)
      : draw(of_draw), routine_(routine), most_lanes_(most_lanes), words_(routine.header) {
    words_.reserve(bytes_for(routine, most_lanes) / 4);
  }
  static u32 bytes_for(const Routine& routine, u32 lanes) {
    return 4 * (routine.header.size() + size_t{routine.stride} * lanes);
  }

  u32 lanes() const { return words_[Routine::kLanes]; }
  bool is_full() const { return lanes() == most_lanes_; }
  u32* add_lane() {
    words_.resize(words_.size() + routine_.stride);
    return lane(words_[Routine::kLanes]++);
  }
  u32* lane(u32 index) { return &words_[routine_.header.size() + size_t{routine_.stride} * index]; }

  void copy_to(isa::Block& block) const { std::memcpy(block.shared.data(), words_.data(), 4 * words_.size()); }
  void copy_from(const isa::Block& block) { std::memcpy(words_.data(), block.shared.data(), 4 * words_.size()); }

  const Draw& draw;
  bool is_shaded = false;
  // Where the tiler keeps its vertices, and which of them it has written there.
  u64 binned_address = 0, binned_lanes = 0;

 private:
  const Routine& routine_;
  u32 most_lanes_;
  std::vector<u32> words_;
};

using WavePointer = std::shared_ptr<ShaderWave>;

struct ShadedLane {
  u32 word(u32 output) const { return output == isa::kNowhere ? 0 : wave->lane(lane)[output]; }
  float real(u32 output) const { return std::bit_cast<float>(word(output)); }

  WavePointer wave;
  u32 lane = 0;
};

using Corners = std::array<ShadedLane, 3>;

inline u32 wave_lanes(const GpuConfig& gpu) { return gpu.core.warps_per_wave * kWarpLanes; }

}  // namespace warpline::arch::graphics
