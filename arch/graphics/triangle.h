// Triangle setup and coverage, by Vulkan's conventions: y runs down and z from 0 to 1. Vertices are snapped to 1/256
// pixel, and pixels sampled at their centres under the top-left rule.
#pragma once

#include "arch/graphics/shader_wave.h"

namespace warpline::arch::graphics {

// In pixels, without `right` and `bottom`.
struct Rectangle {
  bool empty() const { return left >= right || top >= bottom; }
  Rectangle operator&(const Rectangle& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  // Visits the corners of the cells of a grid that it touches, row by row.
  void for_each_cell(u32 width, u32 height, auto visit) const {
    if (empty()) return;
    for (u32 y = top - top % height; y < bottom; y += height) {
      for (u32 x = left - left % width; x < right; x += width) visit(x, y);
    }
  }

  u32 left = 0, top = 0, right = 0, bottom = 0;
};

inline Rectangle screen_of(const Pass& pass) { return {0, 0, pass.width(), pass.height()}; }

// The screen is dealt to rasterisers, and to back ends, diagonally in squares of this side.
constexpr u32 kScreenTileSide = 16;
constexpr u32 owner_of(u32 x, u32 y, u32 units) { return (x / kScreenTileSide + y / kScreenTileSide) % units; }

// 8 x 8 pixels. They are numbered in Morton order, so every four are a quad.
struct PixelBlock {
  static constexpr u32 kSide = 8;
  static constexpr u32 x_of(u32 pixel) { return (pixel & 1) | (pixel >> 1 & 2) | (pixel >> 2 & 4); }
  static constexpr u32 y_of(u32 pixel) { return x_of(pixel >> 1); }

  u32 x = 0, y = 0;
  u64 coverage = 0;
};

// A value that is linear on the screen.
struct Plane {
  double at(u32 x, u32 y) const { return per_x * x + per_y * y + origin; }

  double per_x = 0, per_y = 0, origin = 0;
};

// A draw's triangle, or a piece of one that has been clipped.
struct Triangle {
  // Not negative at a pixel on the inside.
  struct Edge {
    s64 at(u32 x, u32 y) const { return per_x * x + per_y * y + origin; }

    s64 per_x, per_y, origin;
  };

  const Draw& draw() const { return corners[0].wave->draw; }
  float depth_at(u32 x, u32 y) const { return std::clamp(static_cast<float>(depth.at(x, y)), 0.0F, 1.0F); }
  // Adds the blocks that it covers any of, in the screen tiles of one of `units` rasterisers.
  void scan(const Rectangle& within, u32 unit, u32 units, std::vector<PixelBlock>& blocks) const;
  // Writes the fragment shader's inputs for a pixel.
  void interpolate(u32 x, u32 y, bool is_covered, u32* inputs) const;

  Corners corners;
  Rectangle bounds;
  bool faces_front = false;
  std::array<Edge, 3> edges{};
  Plane depth;
  std::array<Plane, 3> weights;  // of the corners, divided by w
};

using TrianglePointer = std::shared_ptr<const Triangle>;

// Clips and culls. Returns the pieces that may cover a pixel.
constexpr u32 kMostPieces = 7;
std::vector<TrianglePointer> set_up(const Corners& corners, const Pass& pass);

}  // namespace warpline::arch::graphics
