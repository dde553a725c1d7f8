// A texture, and where its texels lie.
#pragma once

#include <algorithm>
#include <optional>

#include "isa/base/sampler.h"
#include "isa/base/types.h"

namespace warpline::isa {

struct Texture {
  static constexpr u32 kTileBytes = 128;
  static constexpr u32 kTileRowBytes = 16;
  static constexpr u32 kTileRows = kTileBytes / kTileRowBytes;

  enum class Repeat : u8 { None, Wrap, Mirror };

  u64 address = 0;
  Type type = Type::F32;
  u32 width = 0, height = 0;  // a height of 0: linear memory, fetched by index
  u32 pitch = 0;              // bytes from row to row; 0 if the image is tiled
  bool linear_filter = false;
  bool border = false;                  // outside the image is zero, not the nearest texel
  u32 channels = 1;                     // of `type`, in each texel: 1, 2 or 4
  bool normalized_coordinates = false;  // the image runs from 0 to 1
  bool normalized_values = false;       // integers read as reals from -1 or 0 to 1
  Repeat repeat = Repeat::None;         // of the image, beyond its edges
  u32 depth = 0;                        // images, one after another: the slices of a volume, or else layers
  bool is_layered = false;              // a cube has six layers
  std::optional<std::array<Sampler::Mode, 3>> modes;  // for each axis, in place of `border` and `repeat`

  u32 texel_bytes() const { return channels * bytes_of(type); }
  bool reads_reals() const { return is_real(type) || normalized_values; }
  u64 rows() const { return u64{std::max(height, 1U)} * std::max(depth, 1U); }  // of all its images
  Sampler sampler() const {
    using enum Sampler::Mode;
    const Sampler::Mode beyond = border || height == 0 ? Border : Clamp;
    const Sampler::Mode mode = repeat == Repeat::Wrap ? Wrap : repeat == Repeat::Mirror ? Mirror : beyond;
    return {.linear = linear_filter, .modes = modes.value_or(std::array{mode, mode, mode})};
  }
  u32 tiles_across() const { return divide_up(u64{width} * texel_bytes(), kTileRowBytes); }
  u64 tiled_bytes() const { return divide_up(rows(), kTileRows) * tiles_across() * kTileBytes; }

  // A tile is one cache line, so that neighbours in both directions tend to share it. `y` counts through `rows()`.
  u32 offset_of(u32 x, u32 y) const {
    const u32 byte = x * texel_bytes();
    if (height == 0 || pitch) return y * pitch + byte;
    return (y / kTileRows * tiles_across() + byte / kTileRowBytes) * kTileBytes + y % kTileRows * kTileRowBytes +
           byte % kTileRowBytes;
  }
};

}  // namespace warpline::isa
