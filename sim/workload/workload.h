// A workload file, read and checked: the kernels' PTX, the buffers and textures, and the launches.
#pragma once

#include <optional>

#include "isa/compile.h"
#include "isa/exec/texture.h"
#include "sim/io/yaml.h"
#include "sim/workload/buffer.h"
#include "sim/workload/tensor_maps.h"

namespace warpline {

struct PassSpec;

struct TextureSpec {
  std::string name;
  Yaml entry;
  size_t buffer = 0;          // index into Workload::buffers
  u32 width = 0, height = 0;  // both 0: linear memory
  bool linear_filter = false, border = false;
  u32 channels = 1, depth = 0;  // slices or layers
  bool is_layered = false;
  isa::Texture::Repeat repeat = isa::Texture::Repeat::None;
  bool normalized_coordinates = false, normalized_values = false;
};

struct LaunchSpec {
  Yaml entry;
  std::string kernel;
  isa::Dim3 grid, block;
  std::optional<isa::Dim3> cluster;
  u32 shared_bytes = 0;
  std::vector<Yaml> arguments;           // their meaning depends on the kernel's parameters
  bool cache_actions = true;             // before this launch
  std::shared_ptr<const PassSpec> pass;  // if it is one; `kernel` is then its name
};

// A plain value: to run a variant, copy it and change `ptx`, `load_cache` or any other member.
struct Workload {
  Yaml document;  // as it was written
  std::filesystem::path file, source;
  std::string ptx_name;         // how messages refer to the PTX
  std::string ptx;              // the source's text, or what it compiled to
  size_t source_ptx_bytes = 0;  // of `ptx`; the kernels of the passes follow
  u32 max_registers = 0;
  isa::LoadCache load_cache = isa::LoadCache::Default;
  std::optional<u32> shared_carveout_kib;
  std::vector<BufferSpec> buffers;
  std::vector<TextureSpec> textures;
  std::vector<TensorMapSpec> tensor_maps;
  std::vector<LaunchSpec> launches;
  // A whole program, in place of the source, buffers and launches.
  std::vector<std::string> command;
  bool is_marked = false;  // only what lies between cudaProfilerStart and cudaProfilerStop counts
  std::string kernel;      // if given, the options above apply to it alone, and it alone counts
};

// The keys that `compare` and `sweep` vary as if they were the GPU's settings.
const std::vector<std::string>& workload_options();
// Returns false if `key` is not one of those. The document stays as it was written.
bool set_workload_option(Workload& workload, std::string_view key, const Yaml& value);
// Sets those among `settings`, each KEY=VALUE, and leaves only the GPU's there.
void take_workload_options(Workload& workload, std::vector<std::string>& settings);

// Compiles the source if it is CUDA or OpenCL. Throws InputError with the file, line and column.
Workload load_workload(const std::filesystem::path& file);

}  // namespace warpline
