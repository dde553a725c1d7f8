// From a launch's `args` to the bytes of its kernel's parameters.
#pragma once

#include "isa/spirv/shader.h"
#include "sim/device.h"
#include "sim/workload/fields.h"
#include "sim/workload/workload.h"

namespace warpline {

using NamedMaps = std::map<std::string, isa::TensorMap, std::less<>>;

// The memory behind the name of a buffer or a texture, which a shader may need to know the shape of.
struct Extent {
  isa::spirv::StorageImage image;
  u64 bytes = 0;
  u32 texel_bytes = 0;            // 0 if it is not an image
  bool is_storage_image = false;  // set when a launch passes it as one
};
using NamedExtents = std::map<std::string, Extent, std::less<>>;

// Each __local argument is placed at the end of dynamic shared memory, and adds to `shared_bytes`.
std::vector<u8> pack_arguments(const LaunchSpec& launch, const KernelHandle& kernel, const NamedArguments& names,
                               const NamedMaps& maps, NamedExtents& extents, u32& shared_bytes);

}  // namespace warpline
