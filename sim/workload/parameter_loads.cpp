#include "sim/workload/parameter_loads.h"

#include <algorithm>
#include <set>

#include "sim/io/number.h"

namespace warpline {
namespace {

// `statement` is what follows "ld.param", as in ".v2.f32 {%f1, %f2}, [name+8]".
void add_loads(std::string statement, const std::string& name, std::set<ParameterLoad>& loads) {
  const std::string modifiers = statement.substr(0, statement.find_first_of(" \t\r\n{%"));
  const std::optional<isa::Type> type = isa::type_named(modifiers.substr(modifiers.rfind('.') + 1));
  std::erase_if(statement, [](unsigned char letter) { return std::isspace(letter); });
  const size_t open = statement.find('[');
  if (!type || !bytes_of(*type) || bytes_of(*type) > 8 || open == std::string::npos || !statement.ends_with(']'))
    return;
  const std::string address = statement.substr(open + 1, statement.size() - open - 2);
  if (address != name && !address.starts_with(name + '+')) return;
  const std::optional<Number> offset = parse_number(address == name ? "0" : address.substr(name.size()));
  if (!offset || !offset->integer) return;
  const size_t vector = modifiers.find(".v");
  const u64 count = vector == std::string::npos ? 1 : std::clamp(modifiers[vector + 2] - '0', 1, 8);
  for (u64 i = 0; i < count; ++i) loads.insert({static_cast<u64>(*offset->integer) + i * bytes_of(*type), *type});
}

}  // namespace

std::vector<ParameterLoad> loads_of(const isa::Variable& parameter, const isa::FunctionDefinition& kernel,
                                    const isa::Module& module) {
  constexpr std::string_view kLoad = "ld.param";
  std::string_view body = module.text;
  body = body.substr(kernel.position.offset);
  for (const isa::FunctionDefinition& other : module.functions) {
    if (other.position.offset > kernel.position.offset)
      body = body.substr(0, other.position.offset - kernel.position.offset);
  }
  std::set<ParameterLoad> loads;
  for (size_t at = 0; (at = body.find(kLoad, at)) != std::string_view::npos;) {
    const size_t first = at + kLoad.size();
    at = body.find(';', first);
    add_loads(std::string(body.substr(first, at - first)), parameter.name, loads);
  }
  return {loads.begin(), loads.end()};
}

}  // namespace warpline
