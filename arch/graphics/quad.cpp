#include "arch/graphics/quad.h"

#include <cmath>

namespace warpline::arch::graphics {
namespace {

// NaN gives 0.
float saturate(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }

Colour decode(const Texel& texel, const isa::Texture& image) {
  if (!image.normalized_values) return std::bit_cast<Colour>(texel);
  Colour colour;
  for (u32 i = 0; i < 4; ++i) colour[i] = static_cast<float>(texel[0] >> 8 * i & 255) / 255;
  return colour;
}

bool passes(Compare compare, float depth, float stored) {
  return static_cast<u32>(compare) >> (depth < stored ? 0 : depth == stored ? 1 : 2) & 1;
}

Colour blend(Blend mode, const Colour& source, Colour target) {
  for (u32 i = 0; i < 4; ++i) {
    switch (mode) {
      case Blend::None: target[i] = source[i]; break;
      case Blend::Alpha: target[i] = source[i] * (i == 3 ? 1 : source[3]) + target[i] * (1 - source[3]); break;
      case Blend::Add: target[i] += source[i]; break;
      case Blend::Multiply: target[i] *= source[i]; break;
    }
  }
  return target;
}

}  // namespace

Texel encode(const Colour& colour, const isa::Texture& image) {
  if (!image.normalized_values) return std::bit_cast<Texel>(colour);
  Texel texel{};
  for (u32 i = 0; i < 4; ++i) texel[0] |= static_cast<u32>(std::lrint(saturate(colour[i]) * 255)) << 8 * i;
  return texel;
}

Quad::Quad(const TrianglePointer& of_triangle, const PixelBlock& block, u32 index)
    : triangle(of_triangle),
      draw(&triangle->draw()),
      x(block.x + PixelBlock::x_of(4 * index)),
      y(block.y + PixelBlock::y_of(4 * index)),
      coverage(block.coverage >> 4 * index & 15) {
  for (const u32 pixel : Bits(coverage)) depth[pixel] = triangle->depth_at(x_of(pixel), y_of(pixel));
}

void Quad::join(const WavePointer& wave) {
  first_lane = {wave, wave->lanes()};
  for (u32 pixel = 0; pixel < 4; ++pixel)
    triangle->interpolate(x_of(pixel), y_of(pixel), coverage >> pixel & 1, wave->add_lane());
  triangle.reset();
}

void Quad::take_results() {
  const FragmentStage& shader = *draw->fragment;
  for (const u32 pixel : Bits(coverage)) {
    const u32* outputs = first_lane.wave->lane(first_lane.lane + pixel);
    if (shader.discarded != isa::kNowhere && outputs[shader.discarded]) coverage &= ~(1U << pixel);
    if (shader.depth != isa::kNowhere) depth[pixel] = saturate(std::bit_cast<float>(outputs[shader.depth]));
  }
}

RopStep::RopStep(u32 step, const Draw& draw, const Pass& pass)
    : attachment(step < kFirstColour ? pass.colour_count : step - kFirstColour) {
  if (step >= kFirstColour) {
    writes = std::ranges::min(draw.fragment->colours[attachment]) != isa::kNowhere;
    reads = writes && draw.blend != Blend::None;
    return;
  }
  const bool is_split = draw.depth_order == DepthOrder::EarlyTestLateWrite;
  const bool is_here = draw.depth_order == (step == kEarlyDepth ? DepthOrder::Early : DepthOrder::Late);
  reads = (is_here || is_split) && draw.compare != Compare::Always;
  writes = (is_here || (is_split && step == kLateDepth)) && draw.writes_depth;
}

void RopStep::apply(Quad& quad, QuadTexels& texels, const Pass& pass) const {
  const isa::Texture& image = pass.attachments[attachment].image;
  for (const u32 pixel : Bits(quad.coverage)) {
    Texel& texel = texels[pixel];
    if (attachment < pass.colour_count) {
      const u32* outputs = quad.first_lane.wave->lane(quad.first_lane.lane + pixel);
      Colour source{0, 0, 0, 1};
      for (u32 i = 0; i < 4; ++i) {
        const u32 output = quad.draw->fragment->colours[attachment][i];
        if (output != isa::kNowhere) source[i] = std::bit_cast<float>(outputs[output]);
        if (image.normalized_values) source[i] = saturate(source[i]);
      }
      texel = encode(blend(quad.draw->blend, source, decode(texel, image)), image);
    } else if (!passes(quad.draw->compare, quad.depth[pixel], std::bit_cast<float>(texel[0]))) {
      quad.coverage &= ~(1U << pixel);
    } else if (writes) {
      texel[0] = std::bit_cast<u32>(quad.depth[pixel]);
    }
  }
}

CoarseDepth::CoarseDepth(const Pass& pass) : across_(divide_up(pass.width(), PixelBlock::kSide)) {
  const Attachment& depth = pass.attachments.back();
  entries_.assign(across_ * divide_up(pass.height(), PixelBlock::kSide),
                  {depth.load == Attachment::Load::Clear ? depth.clear[0] : INFINITY});
}

bool CoarseDepth::rejects(const Triangle& triangle, const PixelBlock& block) {
  const Draw& draw = triangle.draw();
  if (draw.depth_order == DepthOrder::Unused) return false;
  Entry& entry = entries_[block.y / PixelBlock::kSide * across_ + block.x / PixelBlock::kSide];
  if (draw.compare >= Compare::Greater) {
    if (draw.writes_depth) entry = {INFINITY};
    return false;
  }
  if (draw.depth_order == DepthOrder::Late) return false;
  float nearest = 1, farthest = 0;
  for (const u32 pixel : Bits(block.coverage)) {
    const float depth = triangle.depth_at(block.x + PixelBlock::x_of(pixel), block.y + PixelBlock::y_of(pixel));
    nearest = std::min(nearest, depth);
    farthest = std::max(farthest, depth);
  }
  if (nearest > entry.farthest) return true;
  const bool keeps_nearer = draw.compare == Compare::Less || draw.compare == Compare::LessOrEqual;
  if (keeps_nearer && draw.writes_depth && draw.depth_order == DepthOrder::Early) {
    entry.covered |= block.coverage;
    entry.farthest_covered = std::max(entry.farthest_covered, farthest);
    if (entry.covered == ~u64{0}) entry = {std::min(entry.farthest, entry.farthest_covered)};
  }
  return false;
}

}  // namespace warpline::arch::graphics
