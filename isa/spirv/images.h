// Images. One that is sampled is a texture. A storage image is plain memory, row after row, so its accesses go
// through the data caches.
#pragma once

#include "isa/spirv/assembly.h"

namespace warpline::isa::spirv {

struct ImageType {
  // From an OpTypeImage or an OpTypeSampledImage.
  ImageType(const Assembly& assembly, Id type);

  u32 coordinates() const { return axes + is_layered; }

  u32 axes = 0;
  bool is_cube = false, is_layered = false, is_storage = false;
  std::string format;
};

}  // namespace warpline::isa::spirv
