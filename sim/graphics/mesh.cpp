#include "sim/graphics/mesh.h"

#include <fmt/format.h>
#include <tiny_obj_loader.h>

#include <map>

#include "isa/base/errors.h"
#include "sim/io/files.h"

namespace warpline {

Mesh read_mesh(const std::filesystem::path& file) {
  constexpr u64 kMostBytes = 256 << 20;
  const auto fail = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: {}", file.string(), cause.substr(0, cause.find('\n'))));
  };
  // The library would pass over a polygon with a bad index, so polygons become fans here.
  tinyobj::ObjReaderConfig config;
  config.triangulate = false;
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(read_text(file, kMostBytes), "", config)) fail(reader.Error());
  const tinyobj::attrib_t& all = reader.GetAttrib();

  Mesh mesh;
  std::map<std::array<int, 3>, u32> numbers;
  const auto add_corner = [&](const tinyobj::index_t& corner) {
    const std::array<int, 3> parts{corner.vertex_index, corner.normal_index, corner.texcoord_index};
    const auto [entry, is_new] = numbers.try_emplace(parts, numbers.size());
    mesh.indices.push_back(entry->second);
    for (size_t part = 0; is_new && part < parts.size(); ++part) {
      const std::vector<float>& values = *std::array{&all.vertices, &all.normals, &all.texcoords}[part];
      const s64 count = Mesh::kComponents[part], first = count * parts[part];
      const bool is_absent = part > 0 && parts[part] == -1;
      if (!is_absent && (first < 0 || first + count > std::ssize(values))) {
        fail(fmt::format("a face uses {} {}, but there are {}", std::array{"vertex", "normal", "texture vertex"}[part],
                         s64{parts[part]} + 1, values.size() / count));
      }
      for (s64 i = 0; i < count; ++i) mesh.vertices.push_back(is_absent ? 0 : values[first + i]);
    }
  };
  for (const tinyobj::shape_t& shape : reader.GetShapes()) {
    size_t first = 0;
    for (const size_t corners : shape.mesh.num_face_vertices) {
      for (size_t last = 2; last < corners; ++last) {
        for (const size_t corner : {size_t{0}, last - 1, last}) add_corner(shape.mesh.indices[first + corner]);
      }
      first += corners;
    }
    if (first != shape.mesh.indices.size()) fail("a face is limited to 255 vertices");
  }
  if (mesh.indices.empty()) fail("there are no faces");
  return mesh;
}

}  // namespace warpline
