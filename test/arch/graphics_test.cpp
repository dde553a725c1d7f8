// Vertex batches and coverage, without shaders.
#include <catch2/catch.hpp>

#include "arch/graphics/triangle.h"
#include "arch/graphics/vertex_batcher.h"

namespace warpline::arch::graphics {
namespace {

u32 vertices_shaded(const VertexConfig& batches, const std::vector<u32>& indices) {
  GpuConfig gpu;
  gpu.vertex = batches;
  Draw draw{.indices = 1, .triangles = static_cast<u32>(indices.size() / 3)};
  draw.vertex.header.resize(Routine::kArguments);
  draw.vertex.stride = 1;
  VertexBatcher batcher(gpu);
  for (size_t number = 0; number < draw.triangles; ++number) {
    const Corners corners = batcher.add_triangle(draw, number, reinterpret_cast<const u8*>(&indices[3 * number]));
    for (u32 corner = 0; corner < 3; ++corner) REQUIRE(corners[corner].word(0) == indices[3 * number + corner]);
  }
  u32 count = 0;
  for (const WavePointer& wave : batcher.closed) count += wave->lanes();
  return count;
}

TEST_CASE("vertices are reused only within a batch, and only while its FIFO has them") {
  std::vector<u32> repeated(99);
  for (u32 i = 0; i < repeated.size(); ++i) repeated[i] = i % 3;
  CHECK(vertices_shaded({32, 32, 32}, repeated) == 6);
  CHECK(vertices_shaded({32, 0, 0}, repeated) == 3);
  const std::vector<u32> returning{0, 1, 2, 3, 4, 5, 0, 1, 2};
  CHECK(vertices_shaded({6, 0, 0}, returning) == 6);
  CHECK(vertices_shaded({5, 0, 0}, returning) == 9);
  CHECK(vertices_shaded({6, 5, 0}, returning) == 9);
}

TEST_CASE("triangles that share edges cover each pixel once, even when they are clipped") {
  constexpr u32 kSide = 40, kUnits = 3;
  Pass pass{.attachments = {{.image = {.width = kSide, .height = kSide}}}};
  Draw draw;
  draw.vertex.header.resize(Routine::kArguments);
  draw.vertex.stride = 4;
  draw.vertex.position = {0, 1, 2, 3};
  const u64 seed = GENERATE(range(0, 20));
  const auto wave = std::make_shared<ShaderWave>(draw, draw.vertex, kWarpLanes);
  const auto add_vertex = [&](float x, float y) { std::memcpy(wave->add_lane(), Colour{x, y, 0.5F, 1}.data(), 16); };
  // Often at a pixel's centre, so that edges run through others.
  const auto inside = [&](u32 axis) { return static_cast<float>(split_mix(seed, axis) % 79 + 1) / kSide - 1; };
  const float reach = seed % 2 ? 1 : 1.7F;
  for (const auto& [x, y] : {std::pair{-reach, -reach}, {reach, -reach}, {reach, reach}, {-reach, reach}})
    add_vertex(x, y);
  add_vertex(inside(0), inside(1));

  std::vector<PixelBlock> blocks;
  for (u32 side = 0; side < 4; ++side) {
    for (const TrianglePointer& piece : set_up({{{wave, side}, {wave, (side + 1) % 4}, {wave, 4}}}, pass)) {
      CHECK(!piece->faces_front);
      for (u32 unit = 0; unit < kUnits; ++unit) piece->scan(screen_of(pass), unit, kUnits, blocks);
    }
  }
  std::vector<u32> covered(size_t{kSide} * kSide);
  for (const PixelBlock& block : blocks) {
    for (const u32 pixel : Bits(block.coverage))
      ++covered.at((block.y + PixelBlock::y_of(pixel)) * kSide + block.x + PixelBlock::x_of(pixel));
  }
  CHECK(std::ranges::count(covered, 1U) == std::ssize(covered));
}

}  // namespace
}  // namespace warpline::arch::graphics
