// How many blocks a core gets, which is fewer than fit if the grid is small.
#pragma once

#include <string_view>

#include "isa/base/lanes.h"

namespace warpline {

struct Residency {
  u32 blocks, warps;
  std::string_view limiter;

  Residency held_to(u64 grid_blocks, u32 cores) const {
    const u64 share = divide_up(grid_blocks, cores);
    if (share >= blocks) return *this;
    return {static_cast<u32>(share), static_cast<u32>(warps / blocks * share), "the grid's size"};
  }
};

}  // namespace warpline
