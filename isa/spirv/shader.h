// From a SPIR-V shader to PTX.
//
// A kernel's parameters are the shader's resources, by set and binding, and then each of its push constants. Two kinds
// are marked by the ends of their names, for whoever fills them in.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "isa/base/types.h"

namespace warpline::isa::spirv {

// A .u32 that follows a buffer whose length the shader asks for, and holds its size in bytes.
constexpr std::string_view kBufferSizeMark = "$bytes";
// A StorageImage. The number after the mark is the size of a texel in bytes.
constexpr std::string_view kStorageImageMark = "$image";

struct StorageImage {
  u64 address = 0;  // of rows that follow one another with no gaps
  u32 width = 1, height = 1, depth = 1, unused = 0;
};

// Both texts are as `spirv-dis --raw-id` writes them, and have the same numbers for the same things.
struct Shader {
  std::string declared;  // with every resource, used or not
  std::string inlined;   // with no calls left
  bool is_hlsl = false;
  std::set<std::string> coherent_names;  // in HLSL, of the resources that are globallycoherent
};

// A module with a kernel for each entry point. `name` is for messages. Throws InputError for what is not supported.
std::string translate_compute_shaders(const std::string& name, const std::vector<Shader>& shaders);

// One 32-bit input or output of a vertex or fragment shader. A Boolean is 0 or 1.
struct ShaderWord {
  enum class Kind : u8 {
    Location,
    Position,
    VertexIndex,
    InstanceIndex,
    FragCoord,
    FrontFacing,
    HelperInvocation,
    FragDepth,
    Discarded
  };
  enum class Interpolation : u8 { Smooth, NoPerspective, Flat };

  Kind kind = Kind::Location;
  u32 location = 0, component = 0;
  isa::Type type = isa::Type::F32;
  Interpolation interpolation = Interpolation::Smooth;
};

// Four lanes in a row are a quad of fragments, numbered x + 2 y. Outputs that the shader does not write are 0.
struct GraphicsShader {
  bool is_fragment = false;
  std::string file_table;  // its `.file` lines
  u32 files = 0;
  // A block in braces that reads the registers %in0... and %arg0..., and writes %out0...
  std::string body;
  // The file table, and the body as `.func (outputs) NAME(inputs, arguments)`.
  std::string ptx;
  std::vector<ShaderWord> inputs, outputs;
  std::vector<isa::Type> arguments;  // a U64 for each resource, and then each scalar of the push constants
  bool early_fragment_tests = false, writes_memory = false;
};

// Its sources are numbered from `first_file`.
GraphicsShader translate_graphics_shader(const std::string& name, const Shader& shader, const std::string& function,
                                         u32 first_file);

}  // namespace warpline::isa::spirv
