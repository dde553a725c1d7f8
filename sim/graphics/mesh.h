// The triangles of a Wavefront OBJ file.
#pragma once

#include <filesystem>
#include <vector>

#include "isa/base/lanes.h"

namespace warpline {

struct Mesh {
  // A vertex is a position, a normal and texture coordinates. What the file lacks is 0.
  static constexpr std::array<u32, 3> kComponents{3, 3, 2};
  static constexpr u32 kStride = 8;

  std::vector<float> vertices;
  std::vector<u32> indices;
};

Mesh read_mesh(const std::filesystem::path& file);

}  // namespace warpline
