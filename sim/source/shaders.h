// From GLSL, HLSL or a SPIR-V binary to PTX, with glslang and SPIRV-Tools.
#pragma once

#include <filesystem>

#include "isa/spirv/shader.h"

namespace warpline {

// Whether it ends in .comp, .glsl, .hlsl or .spv.
bool is_compute_shader(const std::filesystem::path& file);

// `defines` are NAME=VALUE. An HLSL file gives a kernel for each of `entry_points`, or else for `main`.
std::string compile_compute_shader(const std::filesystem::path& source, const std::vector<std::string>& defines,
                                   const std::set<std::string>& entry_points);

// From .vert, .frag, .vert.hlsl, .frag.hlsl or .spv, to the function `name`. Its sources count from `first_file`.
isa::spirv::GraphicsShader read_graphics_shader(const std::filesystem::path& source,
                                                const std::vector<std::string>& defines, const std::string& name,
                                                u32 first_file);

}  // namespace warpline
