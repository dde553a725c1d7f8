// A pass of a workload, read and checked. It lacks only addresses, and what depends on the GPU.
#pragma once

#include "arch/graphics/pass.h"
#include "sim/device.h"
#include "sim/workload/fields.h"

namespace warpline {

// Where a stage's arguments go in its header.
struct StageArguments {
  struct Argument {
    Yaml value;
    isa::Type type;
    u32 word;
  };

  std::vector<Argument> values;
  u32 attributes = 0;  // the first of four words for each attribute: its address, and its stride
};

// Buffers are indices into Workload::buffers. The addresses in `pass` are offsets into them.
struct PassSpec {
  struct DrawSpec {
    std::optional<size_t> indices;
    std::vector<size_t> attributes;
    StageArguments vertex, fragment;
  };

  arch::graphics::Pass pass;
  std::vector<size_t> attachments;
  std::vector<DrawSpec> draws;
  bool has_own_barrier = false;
};

// Makes `options` those of the pass's launch.
void bind_pass(const PassSpec& spec, const arch::GpuConfig& gpu, std::span<const DeviceRange> buffers,
               const NamedArguments& names, LaunchOptions& options);

}  // namespace warpline
