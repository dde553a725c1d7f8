// The vertex and fragment stages. Their inputs and outputs are words in registers, and a draw does the rest.
#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"
#include "isa/spirv/memory.h"
#include "isa/spirv/resources.h"

namespace warpline::isa::spirv {
namespace {

using WordKind = ShaderWord::Kind;

std::optional<WordKind> kind_of_built_in(const std::string& name) {
  using enum ShaderWord::Kind;
  static const std::map<std::string, WordKind> kinds{
      {"Position", Position},   {"VertexIndex", VertexIndex}, {"InstanceIndex", InstanceIndex},
      {"FragCoord", FragCoord}, {"FrontFacing", FrontFacing}, {"HelperInvocation", HelperInvocation},
      {"FragDepth", FragDepth}};
  const auto found = kinds.find(name);
  return found == kinds.end() ? std::nullopt : std::optional(found->second);
}

// Gives registers to the inputs of a shader, or to its outputs.
class Interface {
 public:
  Interface(Translator& translator, const Assembly& assembly, bool is_output, std::vector<ShaderWord>& words)
      : t_(translator), assembly_(assembly), types_(assembly), is_output_(is_output), words_(words) {}

  void add_variables() {
    for (const Operation& variable : assembly_.operations()) {
      if (!variable.is("OpVariable") || variable.word(0) != (is_output_ ? "Output" : "Input")) continue;
      ShaderWord next;
      Place place{.is_output = is_output_};
      add(types_.pointee(variable.type), variable.result, Assembly::kWhole, next, place.registers);
      if (!t_.assembly.defines(variable.result)) continue;
      place.type = &t_.types.pointee(t_.assembly.definition(variable.result).type);
      if (is_output_ && variable.operands.size() > 1) store(t_, place, t_.value(variable.id(1)));
      t_.define_place(variable.result, std::move(place));
    }
  }

  Scalar add_word(const ShaderWord& word) {
    Scalar name = fmt::format("%{}{}", is_output_ ? "out" : "in", words_.size());
    words_.push_back(word);
    if (is_output_) t_.ptx.move(32, name, "0");
    return name;
  }

 private:
  // A variable or a member, which may say where it lies and how it is interpolated.
  void add(const Type& type, Id id, u32 member, ShaderWord& next, Value& registers) {
    const auto has = [&](const char* decoration) { return assembly_.decoration(id, decoration, member).has_value(); };
    if (const std::optional<std::string> name = assembly_.decoration(id, "BuiltIn", member))
      return add_built_in(type, *name, registers);
    if (has("Index") && assembly_.decoration_number(id, "Index", member))
      throw Unsupported{"a second source for blending"};
    if (has("Location")) next.location = assembly_.decoration_number(id, "Location", member);
    ShaderWord own = next;
    own.component = assembly_.decoration_number(id, "Component", member);
    if (has("Flat")) own.interpolation = ShaderWord::Interpolation::Flat;
    if (has("NoPerspective")) own.interpolation = ShaderWord::Interpolation::NoPerspective;
    add_parts(type, own, registers);
    next.location = own.location;
  }

  // Each scalar or vector takes a location.
  void add_parts(const Type& type, ShaderWord& next, Value& registers) {
    constexpr u32 kMostWords = 256;
    if (type.is_scalar() || type.kind == Type::Kind::Vector) {
      if (words_.size() > kMostWords)
        throw Unsupported{fmt::format("more than {} words of inputs or outputs", kMostWords)};
      add_components(type, next, registers);
      ++next.location;
      return;
    }
    for (u32 part = 0; part < type.count; ++part) {
      type.kind == Type::Kind::Structure ? add(type.part(part), type.id, part, next, registers)
                                         : add_parts(type.part(part), next, registers);
    }
  }

  void add_components(const Type& type, ShaderWord word, Value& registers) {
    const Type& scalar = type.scalar();
    if (scalar.bits != 32) throw Unsupported{fmt::format("an input or output of {} bits", scalar.bits)};
    word.type = ptx_type_of(scalar);
    for (u64 i = 0; i < type.scalars; ++i, ++word.component) {
      const Scalar name = add_word(word);
      if (word.kind == WordKind::HelperInvocation) t_.is_helper = name;
      registers.push_back(t_.ptx.from_bits(name, scalar));
    }
  }

  // Only triangles are drawn, so a point's size goes nowhere. Other outputs are refused if they are ever written.
  void add_built_in(const Type& type, const std::string& name, Value& registers) {
    if (const std::optional<WordKind> kind = kind_of_built_in(name)) return add_components(type, {*kind}, registers);
    if (!is_output_) throw Unsupported{"the input " + name};
    registers.resize(registers.size() + scalars_of(type).size(), name == "PointSize" ? t_.ptx.new_register(32) : "");
  }

  Translator& t_;
  const Assembly& assembly_;
  Types types_;
  bool is_output_;
  std::vector<ShaderWord>& words_;
};

bool has_early_tests(const Assembly& assembly) {
  bool is_early = false;
  for (const Operation& mode : assembly.operations()) {
    if (!mode.is("OpExecutionMode")) continue;
    const std::string& name = mode.word(1);
    is_early |= name == "EarlyFragmentTests";
    if (name != "EarlyFragmentTests" && name != "OriginUpperLeft" && !name.starts_with("Depth"))
      throw Unsupported{"the execution mode " + name};
  }
  return is_early;
}

void translate_stage(Translator& t, const Assembly& declared, const Operation& entry, SourceFiles& files,
                     GraphicsShader& stage) {
  stage.is_fragment = entry.word(0) == "Fragment";
  if (!stage.is_fragment && entry.word(0) != "Vertex")
    throw Unsupported{fmt::format("a {} shader in a draw", entry.word(0))};
  stage.early_fragment_tests = has_early_tests(t.assembly);
  Interface inputs(t, t.assembly, false, stage.inputs), outputs(t, declared, true, stage.outputs);
  inputs.add_variables();
  outputs.add_variables();
  if (std::ranges::any_of(t.assembly.operations(), is_discard))
    t.is_discarded = outputs.add_word({WordKind::Discarded, 0, 0, isa::Type::U32});
  const bool adds_helper = stage.is_fragment && t.is_helper.empty();
  if (adds_helper) t.is_helper = inputs.add_word({WordKind::HelperInvocation, 0, 0, isa::Type::U32});
  for (const Operation& variable : t.assembly.operations()) {
    if (variable.is("OpVariable") && variable.word(0) == "Private") declare_variable(t, variable);
  }
  t.exit_label = "$Lend";
  t.translate_function(entry.id(1), files);
  t.ptx.line(t.exit_label + ":");
  stage.writes_memory = t.writes_memory;
  const auto demotes = [](const Operation& each) { return each.name.starts_with("OpDemote"); };
  if (adds_helper && !t.writes_memory && std::ranges::none_of(t.assembly.operations(), demotes))
    stage.inputs.pop_back();
  stage.body = t.ptx.body();
}

std::string function_around(const GraphicsShader& stage, const std::string& name) {
  std::vector<std::string> results, parameters;
  for (size_t i = 0; i < stage.outputs.size(); ++i) results.push_back(fmt::format(".reg .b32 %out{}", i));
  for (size_t i = 0; i < stage.inputs.size(); ++i) parameters.push_back(fmt::format(".reg .b32 %in{}", i));
  for (size_t i = 0; i < stage.arguments.size(); ++i)
    parameters.push_back(fmt::format(".reg .b{} %arg{}", 32 * words_of(stage.arguments[i]), i));
  return fmt::format(".func ({}) {}({})\n{}", fmt::join(results, ", "), name, fmt::join(parameters, ", "), stage.body);
}

}  // namespace

GraphicsShader translate_graphics_shader(const std::string& name, const Shader& shader, const std::string& function,
                                         u32 first_file) {
  GraphicsShader stage;
  SourceFiles files(first_file);
  for_each_entry_point(name, shader, [&](Translator& t, const Assembly& declared, const Operation& entry) {
    if (!stage.body.empty()) throw Unsupported{"a draw's shader with several entry points"};
    stage.arguments = bind_arguments(t, declared, shader);
    translate_stage(t, declared, entry, files, stage);
  });
  stage.file_table = files.table();
  stage.files = files.count();
  stage.ptx = stage.file_table + function_around(stage, function);
  return stage;
}

}  // namespace warpline::isa::spirv
