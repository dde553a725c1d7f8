// 2 x 2 fragments, and what a render back end does with them.
#pragma once

#include "arch/graphics/triangle.h"

namespace warpline::arch::graphics {

// A pixel as it is stored, and those of a quad.
using Texel = std::array<u32, 4>;
using QuadTexels = std::array<Texel, 4>;

Texel encode(const Colour& colour, const isa::Texture& image);

struct Quad {
  // Quad number `index` of a block.
  Quad(const TrianglePointer& of_triangle, const PixelBlock& block, u32 index);

  u32 x_of(u32 pixel) const { return x + pixel % 2; }
  u32 y_of(u32 pixel) const { return y + pixel / 2; }
  u64 address_of(u32 pixel, const isa::Texture& image) const {
    return image.address + image.offset_of(x_of(pixel), y_of(pixel));
  }
  // Takes four lanes: those without coverage are helpers, for derivatives.
  void join(const WavePointer& wave);
  // Once the wave has run: takes the shader's discards and depths.
  void take_results();

  TrianglePointer triangle;
  const Draw* draw;
  u32 x, y, coverage;
  std::array<float, 4> depth{};
  ShadedLane first_lane;
};

// A quad passes through these steps in order, and through the fragment shader after the first.
struct RopStep {
  static constexpr u32 kEarlyDepth = 0, kLateDepth = 1, kFirstColour = 2;
  static u32 count(const Pass& pass) { return kFirstColour + pass.colour_count; }

  RopStep(u32 step, const Draw& draw, const Pass& pass);

  bool is_used() const { return reads || writes; }
  // Changes the texels, or the quad's coverage. If the step writes, it is the covered pixels.
  void apply(Quad& quad, QuadTexels& texels, const Pass& pass) const;

  u32 attachment;
  bool reads = false, writes = false;
};

// The farthest depth of each block, kept on chip. It can reject a block before any depth is read.
class CoarseDepth {
 public:
  explicit CoarseDepth(const Pass& pass);

  // Blocks must come in their triangles' order.
  bool rejects(const Triangle& triangle, const PixelBlock& block);

 private:
  // Small triangles lower `farthest` once they have covered the block between them.
  struct Entry {
    float farthest, farthest_covered = 0;
    u64 covered = 0;
  };

  u32 across_;
  std::vector<Entry> entries_;
};

}  // namespace warpline::arch::graphics
