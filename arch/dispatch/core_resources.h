// What the blocks on one core have taken of it. They may be of several launches.
#pragma once

#include <algorithm>

#include "arch/config.h"

namespace warpline::arch {

class CoreResources {
 public:
  // What one block of a launch takes.
  struct Block {
    u32 per_core = 0;  // that fit an empty core
    u32 waves = 0, registers = 0, shared_bytes = 0;
    u32 shared_capacity = 0;  // in bytes, under the carve-out that it runs with
  };

  // For how many more blocks of a launch that has `resident` here.
  u32 room_for(const Block& block, u32 resident, const GpuConfig& gpu) const {
    const auto fitting = [](u32 capacity, u32 taken, u32 each) {
      return each ? (capacity - std::min(capacity, taken)) / each : ~0U;
    };
    return std::min({block.per_core - resident, fitting(gpu.core.max_blocks, blocks_, 1),
                     fitting(gpu.core.max_warps / gpu.core.warps_per_wave, waves_, block.waves),
                     fitting(gpu.registers.count, registers_, block.registers),
                     fitting(block.shared_capacity, shared_bytes_, block.shared_bytes)});
  }
  void take(const Block& block) { add(block, 1); }
  void release(const Block& block) { add(block, -1); }

 private:
  void add(const Block& block, int count) {
    blocks_ += count;
    waves_ += count * block.waves;
    registers_ += count * block.registers;
    shared_bytes_ += count * block.shared_bytes;
  }

  u32 blocks_ = 0, waves_ = 0, registers_ = 0, shared_bytes_ = 0;
};

}  // namespace warpline::arch
