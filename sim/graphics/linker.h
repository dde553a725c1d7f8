// Links a pass's shaders into one kernel. Around each goes the code that takes a lane's inputs from its wave's shared
// memory, or loads its attributes, and puts its outputs back: see arch/graphics/shader_wave.h.
#pragma once

#include "sim/graphics/pass_spec.h"

namespace warpline {

class PassLinker {
 public:
  using Shader = isa::spirv::GraphicsShader;

  // Once in a module, before its passes.
  static constexpr std::string_view kDeclarations = "\n.extern .shared .align 16 .b8 pass$wave[];\n";

  // These lay out the stage's header and lanes. `arguments` has a value for each of the shader's, and `locations` are
  // those of the stage's attributes.
  void add_vertex_shader(const Shader& shader, const std::vector<u32>& locations, StageArguments& arguments,
                         arch::graphics::VertexStage& stage);
  void add_fragment_shader(const Shader& shader, StageArguments& arguments, arch::graphics::FragmentStage& stage);

  std::string kernel(std::string_view name) const;

 private:
  void add_routine(const Shader& shader, const StageArguments& arguments, const std::string& input_code,
                   arch::graphics::Routine& routine);

  std::vector<std::string> routines_;
};

}  // namespace warpline
