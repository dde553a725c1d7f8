// How a texture is sampled.
#pragma once

#include "isa/base/lanes.h"

namespace warpline::isa {

struct Sampler {
  // What lies beyond an edge, in the order of PTX's names. ClampToHalf blends the edge with the border.
  enum class Mode : u8 { Wrap, Mirror, ClampToHalf, Clamp, Border };

  // A `.samplerref` holds either a packed sampler, which has this bit, or the handle of a texture to sample like.
  static constexpr u32 kPacked = 1U << 31;

  bool linear = false;
  bool unnormalized = false;  // whatever the texture says of its coordinates
  std::array<Mode, 3> modes{Mode::Clamp, Mode::Clamp, Mode::Clamp};

  constexpr u32 pack() const {
    u32 word = kPacked | u32{linear} | u32{unnormalized} << 1;
    for (u32 axis = 0; axis < modes.size(); ++axis) word |= static_cast<u32>(modes[axis]) << 4 * (axis + 1);
    return word;
  }
  static constexpr Sampler unpack(u32 word) {
    const auto mode = [&](u32 axis) { return static_cast<Mode>(word >> 4 * (axis + 1) & 7); };
    return {(word & 1) != 0, (word & 2) != 0, {mode(0), mode(1), mode(2)}};
  }
};

}  // namespace warpline::isa
