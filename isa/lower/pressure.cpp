#include "isa/lower/pressure.h"

#include <algorithm>
#include <ranges>

#include "isa/lower/edit.h"

namespace warpline::isa::lower {
namespace {

// Each is the most that some number of warps on a scheduler leaves for a thread.
constexpr std::array kSteps{32U, 40U, 48U, 56U, 64U, 72U, 80U, 96U, 128U, 168U};

}  // namespace

std::vector<bool> vector_variables(const Context& context) {
  std::vector<bool> result(context.function.variable_count);
  for_each_instruction(context.function, [&](const Instruction& in) {
    for_each_variable(in, [&](Operand operand) { result[operand.index] = context.is_vector(operand); });
  });
  return result;
}

Indices block_pressures(const Context& context, const Liveness& liveness) {
  const Function& function = context.function;
  const std::vector<bool> is_vector = vector_variables(context);
  Indices pressures(function.blocks.size());
  VariableSet live(function.variable_count);
  const auto revive = [&](u32 variable) { return is_vector[variable] && live.insert(variable); };
  for (u32 block = 0; block < pressures.size(); ++block) {
    const auto note = [&] { pressures[block] = std::max<u32>(pressures[block], live.members().size()); };
    live.assign({});
    std::ranges::for_each(liveness.out[block], revive);
    for (const Instruction& in : std::views::reverse(function.blocks[block].code)) {
      for (const Operand result : in.dst) revive(result.index);
      note();
      for (const Operand result : in.dst) live.erase(result.index);
      for_each_needed(in, [&](Operand use) { revive(use.index); });
    }
    note();
  }
  return pressures;
}

u32 pressure_of(const Context& context) {
  return std::ranges::max(block_pressures(context, Liveness(context.function, FlowGraph(context.function))));
}

u32 register_target(const Context& context, u32 pressure) {
  if (context.known_registers >= pressure + kReservedRegisters) {
    return std::min(context.known_registers - kReservedRegisters, context.register_limit);
  }
  const auto* step =
      std::ranges::lower_bound(kSteps, std::max(pressure + kReservedRegisters, context.target.free_registers));
  return step == kSteps.end() ? context.register_limit : std::min(*step - kReservedRegisters, context.register_limit);
}

}  // namespace warpline::isa::lower
