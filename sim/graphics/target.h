// A render target is a buffer in the GPU's layout for images, which shaders and kernels take as a texture.
#pragma once

#include "sim/workload/buffer.h"

namespace warpline {

// One entry under a workload's `targets`.
BufferSpec read_target(const Yaml& name, const Yaml& entry);
bool is_depth_target(const BufferSpec& target);

// The pixels, row by row from the top.
std::string rows_of(const isa::Texture& image, std::span<const u8> tiled);
// As a screen would show those rows: without alpha, and reals from 0 to 1.
std::string png_of(const isa::Texture& image, std::string_view rows);

}  // namespace warpline
