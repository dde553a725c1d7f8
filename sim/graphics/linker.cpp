#include "sim/graphics/linker.h"

#include <fmt/format.h>

namespace warpline {
namespace {

using arch::graphics::Routine;

// With an odd stride, the same word of all lanes lies in different banks.
void lay_out(const PassLinker::Shader& shader, size_t input_words, size_t attributes, StageArguments& arguments,
             Routine& routine) {
  u32 end = Routine::kArguments;
  for (StageArguments::Argument& argument : arguments.values) {
    argument.word = round_up(end, words_of(argument.type));
    end = argument.word + words_of(argument.type);
  }
  arguments.attributes = round_up(end, 4);
  routine.header.resize(arguments.attributes + 4 * attributes);
  routine.outputs = shader.outputs.size();
  routine.stride = std::max<u32>(input_words, routine.outputs) | 1;
}

std::string load_lane_word(std::string_view target, size_t word) {
  return fmt::format("  ld.shared.b32 {}, [%lane_words+{}];\n", target, 4 * word);
}

std::string load_header_word(std::string_view target, size_t word, u32 bits = 32) {
  return fmt::format("  ld.shared.b{} {}, [pass$wave+{}];\n", bits, target, 4 * word);
}

}  // namespace

void PassLinker::add_vertex_shader(const Shader& shader, const std::vector<u32>& locations, StageArguments& arguments,
                                   arch::graphics::VertexStage& stage) {
  using Kind = isa::spirv::ShaderWord::Kind;
  u32 words = 1;
  for (arch::graphics::Attribute& attribute : stage.attributes)
    attribute.first_word = std::exchange(words, words + attribute.components);
  lay_out(shader, words, locations.size(), arguments, stage);

  std::string code = "  .reg .b32 %vertex, %stride, %loads;\n  .reg .b64 %address;\n" + load_lane_word("%vertex", 0);
  std::string from_cache, from_memory;
  size_t addressed = locations.size();
  for (size_t i = 0; i < shader.inputs.size(); ++i) {
    const isa::spirv::ShaderWord& input = shader.inputs[i];
    const std::string target = fmt::format("%in{}", i);
    const size_t index = std::ranges::find(locations, input.location) - locations.begin();
    if (input.kind != Kind::Location || input.component >= stage.attributes[index].components) {
      const char* one = is_real(input.type) ? "0x3F800000" : "1";
      const char* constant = input.kind == Kind::Location && input.component == 3 ? one : "0";
      code += fmt::format("  mov.b32 {}, {};\n", target, input.kind == Kind::VertexIndex ? "%vertex" : constant);
      continue;
    }
    if (std::exchange(addressed, index) != index) {
      from_memory += load_header_word("%address", arguments.attributes + 4 * index, 64) +
                     load_header_word("%stride", arguments.attributes + 4 * index + 2) +
                     "  mad.wide.u32 %address, %vertex, %stride, %address;\n";
    }
    from_memory += fmt::format("  ld.global.b32 {}, [%address+{}];\n", target, 4 * input.component);
    from_cache += load_lane_word(target, stage.attributes[index].first_word + input.component);
  }
  if (!from_cache.empty()) {
    code += fmt::format(
        "{}  setp.ne.u32 %is_so, %loads, 0;\n  @%is_so bra $Lloads;\n{}  bra $Lfetched;\n$Lloads:\n{}$Lfetched:\n",
        load_header_word("%loads", Routine::kLoadsAttributes), from_cache, from_memory);
  }
  add_routine(shader, arguments, code, stage);
}

void PassLinker::add_fragment_shader(const Shader& shader, StageArguments& arguments,
                                     arch::graphics::FragmentStage& stage) {
  lay_out(shader, shader.inputs.size(), 0, arguments, stage);
  std::string code;
  for (size_t i = 0; i < shader.inputs.size(); ++i) code += load_lane_word(fmt::format("%in{}", i), i);
  add_routine(shader, arguments, code, stage);
}

// Draws that would have the same code share it.
void PassLinker::add_routine(const Shader& shader, const StageArguments& arguments, const std::string& input_code,
                             Routine& routine) {
  // Or a profile would charge these instructions to the last line of the shader before.
  const size_t first_line = std::min(shader.body.find(".loc "), shader.body.size());
  std::string code = shader.body.substr(first_line, shader.body.find('\n', first_line) - first_line);
  code += "\n  .reg .b32 %lane_words;\n";
  for (size_t i = 0; i < shader.inputs.size(); ++i) code += fmt::format("  .reg .b32 %in{};\n", i);
  for (size_t i = 0; i < shader.outputs.size(); ++i) code += fmt::format("  .reg .b32 %out{};\n", i);
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    const u32 bits = 32 * words_of(arguments.values[i].type);
    code += fmt::format("  .reg .b{} %arg{};\n", bits, i) +
            load_header_word(fmt::format("%arg{}", i), arguments.values[i].word, bits);
  }
  code += fmt::format("  mov.u32 %lane_words, pass$wave+{};\n  mad.lo.u32 %lane_words, %lane, {}, %lane_words;\n",
                      4 * routine.header.size(), 4 * routine.stride);
  code += input_code + shader.body;
  for (size_t i = 0; i < shader.outputs.size(); ++i)
    code += fmt::format("  st.shared.b32 [%lane_words+{}], %out{};\n", 4 * i, i);
  const size_t number = std::ranges::find(routines_, code) - routines_.begin();
  if (number == routines_.size()) routines_.push_back(std::move(code));
  routine.header[Routine::kNumber] = number;
}

std::string PassLinker::kernel(std::string_view name) const {
  std::string text = fmt::format(
      "\n.visible .entry {}()\n{{\n  .reg .b32 %lane, %lanes, %routine;\n  .reg .pred %is_so;\n"
      "  mov.u32 %lane, %tid.x;\n{}{}  setp.ge.u32 %is_so, %lane, %lanes;\n  @%is_so exit;\n",
      name, load_header_word("%routine", Routine::kNumber), load_header_word("%lanes", Routine::kLanes));
  for (size_t i = 1; i < routines_.size(); ++i)
    text += fmt::format("  setp.eq.u32 %is_so, %routine, {0};\n  @%is_so bra.uni $Lroutine{0};\n", i);
  for (size_t i = 0; i < routines_.size(); ++i)
    text += fmt::format("$Lroutine{}:\n{{\n{}}}\n  exit;\n", i, routines_[i]);
  return text + "}\n";
}

}  // namespace warpline
