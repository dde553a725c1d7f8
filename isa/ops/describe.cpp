#include <fmt/format.h>

#include "isa/ops/pattern.h"
#include "isa/ops/refused.h"

namespace warpline::isa {

std::string describe_instruction_set() {
  constexpr std::array<std::string_view, kUnitCount> kUnitNames{
      "integer", "multiply",         "single",  "half",   "double",   "transcendental", "tensor",
      "uniform", "special register", "control", "shared", "constant", "memory",         "texture"};
  std::string text;
  for (const Family& family : all_families()) {
    text += fmt::format("### {}\n\n| Opcode | Modifiers and types | Unit |\n| --- | --- | --- |\n", family.title);
    for (const Form& form : family.forms) {
      std::string_view rest = form.pattern;
      const std::string_view name = take_word(rest);
      text += fmt::format("| `{}` | {} | {} |\n", name, rest.empty() ? "" : fmt::format("`{}`", rest),
                          kUnitNames[static_cast<size_t>(form.unit)]);
    }
    text += '\n';
  }
  text += "### Refused\n\n| Feature | Recognised by |\n| --- | --- |\n";
  for (const Refusal& refusal : kRefusals) text += fmt::format("| {} | `{}` |\n", refusal.feature, refusal.names);
  return text;
}

}  // namespace warpline::isa
