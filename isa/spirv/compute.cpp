// The compute stage: a group is a block, and its built-in inputs come from special registers.
#include <fmt/format.h>

#include "isa/base/errors.h"
#include "isa/base/types.h"
#include "isa/spirv/memory.h"
#include "isa/spirv/resources.h"

namespace warpline::isa::spirv {
namespace {

// A constant that is marked as the group's size overrides the entry point's own.
Dim3 group_size_of(const Translator& t, Id entry) {
  std::array<u32, 3> size{1, 1, 1};
  for (const Operation& each : t.assembly.operations()) {
    const bool is_mode = each.name.starts_with("OpExecutionMode") && each.id(0) == entry;
    if (is_mode && !each.word(1).starts_with("LocalSize")) throw Unsupported{"the execution mode " + each.word(1)};
    const bool is_constant =
        each.is("OpConstantComposite") && t.assembly.decoration(each.result, "BuiltIn") == "WorkgroupSize";
    for (size_t axis = 0; axis < 3 && (is_mode || is_constant); ++axis) {
      const size_t operand = is_mode ? 2 + axis : axis;
      size[axis] = each.is("OpExecutionMode") ? each.number(operand) : t.constant(each.id(operand));
    }
  }
  return {size[0], size[1], size[2]};
}

class ComputeInputs {
 public:
  ComputeInputs(Writer& ptx, Dim3 group) : ptx_(ptx), group_(group) {}

  Value read(const std::string& name) {
    if (name == "LocalInvocationId") return each_axis([&](u32 axis) { return local_id(axis); });
    if (name == "WorkgroupId") return each_axis([&](u32 axis) { return special("ctaid", axis); });
    if (name == "NumWorkgroups") return each_axis([&](u32 axis) { return special("nctaid", axis); });
    if (name == "GlobalInvocationId") {
      return each_axis(
          [&](u32 axis) { return ptx_.word("mad.lo.u32", {special("ctaid", axis), size(axis), local_id(axis)}); });
    }
    if (name == "LocalInvocationIndex") return {local_index()};
    if (name == "SubgroupSize") return {std::to_string(kWarpLanes)};
    if (name == "SubgroupLocalInvocationId") return {ptx_.word("mov.u32", {"%laneid"})};
    if (name == "NumSubgroups") return {std::to_string(divide_up(group_.volume(), kWarpLanes))};
    if (name == "SubgroupId")
      return {ptx_.word("shr.u32", {local_index(), std::to_string(std::countr_zero(kWarpLanes))})};
    for (const char* relation : {"Eq", "Ge", "Gt", "Le", "Lt"}) {
      if (name == fmt::format("Subgroup{}Mask", relation))
        return {ptx_.word("mov.u32", {"%lanemask_" + lower_case(relation)}), "0", "0", "0"};
    }
    throw Unsupported{"the input " + name};
  }

 private:
  template <class Read>
  static Value each_axis(Read of_axis) {
    return {of_axis(0), of_axis(1), of_axis(2)};
  }
  Scalar special(std::string_view name, u32 axis) {
    return ptx_.word("mov.u32", {fmt::format("%{}.{}", name, "xyz"[axis])});
  }
  Scalar size(u32 axis) const { return std::to_string(group_[axis]); }
  Scalar local_id(u32 axis) { return group_[axis] == 1 ? "0" : special("tid", axis); }
  Scalar local_index() {
    const Scalar row = ptx_.word("mad.lo.u32", {local_id(2), size(1), local_id(1)});
    return ptx_.word("mad.lo.u32", {row, size(0), local_id(0)});
  }

  Writer& ptx_;
  Dim3 group_;
};

std::string translate_entry(Translator& t, const Shader& shader, const Assembly& declared, const Operation& entry,
                            SourceFiles& files) {
  if (entry.word(0) != "GLCompute") throw Unsupported{fmt::format("a {} shader", entry.word(0))};
  const Assembly& inlined = t.assembly;
  const std::string name = t.new_symbol(entry.word(2));
  const Dim3 group = group_size_of(t, entry.id(1));
  const std::vector<std::string> parameters = bind_parameters(t, declared, shader);
  ComputeInputs inputs(t.ptx, group);
  for (const Operation& variable : inlined.operations()) {
    if (!variable.is("OpVariable")) continue;
    if (variable.word(0) == "Workgroup" || variable.word(0) == "Private") declare_variable(t, variable);
    if (variable.word(0) != "Input") continue;
    const Type& type = t.types.pointee(variable.type);
    Value registers =
        inputs.read(inlined.decoration(variable.result, "BuiltIn").value_or(quote(inlined.name_of(variable.result))));
    registers.resize(type.scalars);
    t.define_place(variable.result, {.type = &type, .registers = std::move(registers)});
  }
  t.translate_function(entry.id(1), files);
  return fmt::format("\n.visible .entry {}(\n  {})\n.reqntid {}, {}, {}\n{}", name, fmt::join(parameters, ",\n  "),
                     group.x, group.y, group.z, t.ptx.body());
}

}  // namespace

std::string translate_compute_shaders(const std::string& name, const std::vector<Shader>& shaders) {
  std::string kernels;
  SourceFiles files(1);
  for (const Shader& shader : shaders) {
    for_each_entry_point(name, shader, [&](Translator& t, const Assembly& declared, const Operation& entry) {
      kernels += translate_entry(t, shader, declared, entry, files);
    });
  }
  return ".version 8.0\n.target sm_80, texmode_independent\n.address_size 64\n" + files.table() + kernels;
}

}  // namespace warpline::isa::spirv
