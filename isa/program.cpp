#include "isa/program.h"

#include <fmt/format.h>

namespace warpline::isa {
namespace {

std::string show(Operand operand, const ConstantPool& constants) {
  if (operand.is_predicate()) {
    return fmt::format("{}{}", operand.negated ? "!" : "", operand.index ? fmt::format("p{}", operand.index) : "true");
  }
  std::string text = fmt::format("r{}", operand.index);
  if (operand.is_constant()) {
    constexpr std::array kSources{"", "const:", "ntid:", "nctaid:", "dynamic:", "dynamic_size:"};
    const Constant& constant = constants.all()[operand.index];
    text = fmt::format("{}{:#x}", kSources[static_cast<size_t>(constant.source)], constant.value);
  }
  return fmt::format("{0}{1}{2}{1}", operand.negated ? "-" : "", operand.absolute ? "|" : "", text);
}

}  // namespace

std::string KernelInfo::describe_origin(u32 origin) const {
  const Origin& from = origins[origin];
  std::string text = fmt::format("{}:{}", module->file_name, from.position.line);
  const auto file = module->source_files.find(from.source_file);
  if (from.source_line && file != module->source_files.end()) {
    text += fmt::format(" ({}:{})", file->second, from.source_line);
  }
  return text;
}

std::string disassemble(const Instruction& in, const ConstantPool& constants) {
  std::string text = in.is_guarded() ? "@" + show(in.guard, constants) + " " : "";
  text += in.name;
  for (size_t i = 0; i < kModifierNames.size(); ++i) {
    if (in.modifiers[i]) text += fmt::format(".{}", kModifierNames[i]);
  }
  for (const Type type : {in.type, in.source_type}) {
    if (type != Type::None) text += fmt::format(".{}", name_of(type));
  }
  for (const Operand operand : in.dst) text += " " + show(operand, constants);
  if (!in.dst.empty()) text += " =";
  for (const Operand operand : in.src) text += " " + show(operand, constants);
  if (in.is_access() && in.immediate) text += fmt::format(" {:+}", in.immediate);
  if (in.kind == Kind::Branch) text += fmt::format(" -> {}", fmt::join(in.targets, " "));
  return text;
}

}  // namespace warpline::isa
