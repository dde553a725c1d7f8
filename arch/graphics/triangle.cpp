#include "arch/graphics/triangle.h"

#include <cmath>

namespace warpline::arch::graphics {
namespace {

constexpr s64 kSubpixels = 256;

struct ClipVertex {
  std::array<float, 4> position;
  std::array<float, 3> weights;  // of the triangle's corners
};
using Polygon = std::vector<ClipVertex>;

// Not negative inside one of the view volume's six planes.
float distance_to(u32 plane, const ClipVertex& vertex) {
  const auto [x, y, z, w] = vertex.position;
  return std::array{w - x, w + x, w - y, w + y, z, w - z}[plane];
}

// Always from the outer vertex, so that two triangles cut the edge that they share at the same point.
ClipVertex cut(u32 plane, const ClipVertex& outer, const ClipVertex& inner) {
  const float part = distance_to(plane, outer) / (distance_to(plane, outer) - distance_to(plane, inner));
  ClipVertex vertex = outer;
  for (u32 i = 0; i < 4; ++i) vertex.position[i] += part * (inner.position[i] - outer.position[i]);
  for (u32 i = 0; i < 3; ++i) vertex.weights[i] += part * (inner.weights[i] - outer.weights[i]);
  return vertex;
}

void clip(Polygon& polygon, u32 plane) {
  const auto is_inside = [&](const ClipVertex& vertex) { return distance_to(plane, vertex) >= 0; };
  if (std::ranges::all_of(polygon, is_inside)) return;
  Polygon kept;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const ClipVertex &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
    if (is_inside(from)) kept.push_back(from);
    if (is_inside(from) != is_inside(to)) kept.push_back(is_inside(to) ? cut(plane, from, to) : cut(plane, to, from));
  }
  polygon = std::move(kept);
}

// Whole coordinates are the centres of pixels.
struct ScreenVertex {
  ScreenVertex(const ClipVertex& vertex, const Pass& pass) : inverse_w(1 / vertex.position[3]) {
    const auto to_pixels = [&](float coordinate, u32 size) {
      const float half = static_cast<float>(size) / 2;
      return std::clamp(coordinate * inverse_w, -2.0F, 2.0F) * half + half - 0.5F;
    };
    x = to_pixels(vertex.position[0], pass.width());
    y = to_pixels(vertex.position[1], pass.height());
    snapped_x = std::llrint(x * kSubpixels);
    snapped_y = std::llrint(y * kSubpixels);
    z = vertex.position[2] * inverse_w;
    for (u32 corner = 0; corner < 3; ++corner) weights[corner] = double{vertex.weights[corner]} * inverse_w;
  }

  float inverse_w;
  double x, y, z;
  s64 snapped_x, snapped_y;
  std::array<double, 3> weights;
};

// Of a triangle that runs clockwise.
Triangle::Edge edge_between(const ScreenVertex& from, const ScreenVertex& to) {
  const s64 dx = to.snapped_x - from.snapped_x, dy = to.snapped_y - from.snapped_y;
  const bool is_top_or_left = dy < 0 || (dy == 0 && dx > 0);
  return {-dy * kSubpixels, dx * kSubpixels, dy * from.snapped_x - dx * from.snapped_y - !is_top_or_left};
}

Plane plane_through(const ScreenVertex& a, const ScreenVertex& b, const ScreenVertex& c, auto value) {
  const double area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
  if (area == 0) return {0, 0, value(a)};
  const double to_b = value(b) - value(a), to_c = value(c) - value(a);
  const double per_x = (to_b * (c.y - a.y) - to_c * (b.y - a.y)) / area;
  const double per_y = (to_c * (b.x - a.x) - to_b * (c.x - a.x)) / area;
  return {per_x, per_y, value(a) - per_x * a.x - per_y * a.y};
}

TrianglePointer make_triangle(const Corners& corners, const Pass& pass, const ScreenVertex& a, ScreenVertex b,
                              ScreenVertex c) {
  const s64 area = (b.snapped_x - a.snapped_x) * (c.snapped_y - a.snapped_y) -
                   (c.snapped_x - a.snapped_x) * (b.snapped_y - a.snapped_y);
  const bool faces_front = area < 0;
  if (area == 0 || corners[0].wave->draw.cull == (faces_front ? Cull::Front : Cull::Back)) return nullptr;
  if (faces_front) std::swap(b, c);
  const auto [left, right] = std::minmax({a.snapped_x, b.snapped_x, c.snapped_x});
  const auto [top, bottom] = std::minmax({a.snapped_y, b.snapped_y, c.snapped_y});
  const auto pixel_from = [](s64 place) { return static_cast<u32>(divide_up(std::max<s64>(place, 0), kSubpixels)); };
  const Rectangle bounds =
      Rectangle{pixel_from(left), pixel_from(top), pixel_from(right), pixel_from(bottom)} & screen_of(pass);
  if (bounds.empty()) return nullptr;

  Triangle triangle{corners, bounds, faces_front, {edge_between(a, b), edge_between(b, c), edge_between(c, a)}};
  triangle.depth = plane_through(a, b, c, [](const ScreenVertex& vertex) { return vertex.z; });
  for (u32 corner = 0; corner < 3; ++corner)
    triangle.weights[corner] = plane_through(a, b, c, [&](const ScreenVertex& at) { return at.weights[corner]; });
  return std::make_shared<Triangle>(std::move(triangle));
}

u64 coverage_of(const Triangle& triangle, const Rectangle& area, u32 left, u32 top) {
  constexpr u32 kLast = PixelBlock::kSide - 1;
  for (const Triangle::Edge& edge : triangle.edges) {
    if (edge.at(left + (edge.per_x > 0 ? kLast : 0), top + (edge.per_y > 0 ? kLast : 0)) < 0) return 0;
  }
  u64 coverage = 0;
  for (u32 pixel = 0; pixel < 64; ++pixel) {
    const u32 x = left + PixelBlock::x_of(pixel), y = top + PixelBlock::y_of(pixel);
    if (x < area.left || x >= area.right || y < area.top || y >= area.bottom) continue;
    const auto& [a, b, c] = triangle.edges;
    coverage |= u64{(a.at(x, y) | b.at(x, y) | c.at(x, y)) >= 0} << pixel;
  }
  return coverage;
}

}  // namespace

std::vector<TrianglePointer> set_up(const Corners& corners, const Pass& pass) {
  Polygon polygon(3);
  for (u32 corner = 0; corner < 3; ++corner) {
    const ShadedLane& vertex = corners[corner];
    for (u32 i = 0; i < 4; ++i) polygon[corner].position[i] = vertex.real(vertex.wave->draw.vertex.position[i]);
    polygon[corner].weights[corner] = 1;
  }
  const auto is_finite = [](const ClipVertex& vertex) {
    return std::ranges::all_of(vertex.position, [](float value) { return std::isfinite(value); });
  };
  if (!std::ranges::all_of(polygon, is_finite)) return {};
  for (u32 plane = 0; plane < 6; ++plane) clip(polygon, plane);
  const auto can_project = [&](const ClipVertex& vertex) {
    return is_finite(vertex) && vertex.position[3] > 0 && std::isnormal(vertex.position[3]);
  };
  if (!std::ranges::all_of(polygon, can_project)) return {};

  std::vector<TrianglePointer> pieces;
  for (size_t last = 2; last < polygon.size() && pieces.size() < kMostPieces; ++last) {
    if (auto piece = make_triangle(corners, pass, {polygon[0], pass}, {polygon[last - 1], pass}, {polygon[last], pass}))
      pieces.push_back(std::move(piece));
  }
  return pieces;
}

void Triangle::scan(const Rectangle& within, u32 unit, u32 units, std::vector<PixelBlock>& blocks) const {
  const Rectangle area = bounds & within;
  area.for_each_cell(kScreenTileSide, kScreenTileSide, [&](u32 left, u32 top) {
    if (owner_of(left, top, units) != unit) return;
    const Rectangle part = area & Rectangle{left, top, left + kScreenTileSide, top + kScreenTileSide};
    part.for_each_cell(PixelBlock::kSide, PixelBlock::kSide, [&](u32 x, u32 y) {
      if (const u64 coverage = coverage_of(*this, part, x, y)) blocks.push_back({x, y, coverage});
    });
  });
}

void Triangle::interpolate(u32 x, u32 y, bool is_covered, u32* inputs) const {
  using Kind = isa::spirv::ShaderWord::Kind;
  using Interpolation = isa::spirv::ShaderWord::Interpolation;
  const std::array<double, 3> over_w{weights[0].at(x, y), weights[1].at(x, y), weights[2].at(x, y)};
  const double inverse_w = over_w[0] + over_w[1] + over_w[2];
  const auto varying = [&](const FragmentStage::Input& input) {
    const bool has_perspective = input.interpolation == Interpolation::Smooth;
    double sum = 0;
    for (u32 i = 0; i < 3; ++i) {
      const double weight = has_perspective ? over_w[i] : over_w[i] * corners[i].real(draw().vertex.position[3]);
      sum += weight * corners[i].real(input.vertex_output);
    }
    return has_perspective ? sum / inverse_w : sum;
  };
  const auto word_of = [](double value) { return std::bit_cast<u32>(static_cast<float>(value)); };
  for (const FragmentStage::Input& input : draw().fragment->inputs) {
    if (input.kind == Kind::Location) {
      *inputs++ =
          input.interpolation == Interpolation::Flat ? corners[0].word(input.vertex_output) : word_of(varying(input));
    } else if (input.kind == Kind::FragCoord) {
      *inputs++ = word_of(std::array<double, 4>{x + 0.5, y + 0.5, depth_at(x, y), inverse_w}[input.component]);
    } else {
      *inputs++ = input.kind == Kind::FrontFacing ? faces_front : !is_covered;
    }
  }
}

}  // namespace warpline::arch::graphics
