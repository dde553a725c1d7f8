// Reads the passes among a workload's launches.
#pragma once

#include <map>
#include <set>

#include "sim/graphics/linker.h"
#include "sim/workload/workload.h"

namespace warpline {

class PassReader {
 public:
  // Meshes become buffers of the workload.
  explicit PassReader(Workload& workload) : workload_(workload) {}

  LaunchSpec read(const Yaml& entry, bool cache_actions);
  // The passes' kernels, to follow the rest of a module; empty if there are none.
  const std::string& ptx() const { return ptx_; }

 private:
  using Shader = PassLinker::Shader;
  // Elements of a buffer.
  struct AttributeSource {
    size_t buffer;
    u64 components, stride, offset;
  };
  struct Geometry {
    std::optional<size_t> indices;
    std::vector<AttributeSource> attributes;  // by location
  };

  size_t find_buffer(const Yaml& name, bool is_target) const;
  void read_attachment(const Yaml& entry, bool is_depth, PassSpec& spec) const;
  void read_draw(const Yaml& entry, PassLinker& linker, PassSpec& spec);
  Geometry read_geometry(const Yaml& entry);
  const Geometry& geometry_of_mesh(const Yaml& name);
  void read_range(const Yaml& entry, const Geometry& geometry, arch::graphics::Draw& draw) const;
  // Returns the locations that the shader reads.
  std::vector<u32> bind_attributes(const Yaml& entry, const Geometry& geometry, const Shader& shader,
                                   PassSpec& spec) const;
  const Shader& shader_at(const Yaml& name, bool is_fragment);
  StageArguments read_arguments(const Yaml& entry, std::string_view key, const Shader& shader,
                                const PassSpec& spec) const;

  Workload& workload_;
  std::string ptx_;
  std::set<std::string> names_;
  std::map<std::string, Shader> shaders_;
  std::map<std::string, Geometry> meshes_;
  u32 next_file_ = 1000;  // beyond the `.file` numbers of the workload's source
};

// A launch's cache actions would invalidate the L1s after all, so they are left out after a pass that leaves that out.
bool keeps_l1s(const LaunchSpec& launch);

}  // namespace warpline
