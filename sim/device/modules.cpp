// Loading a module: its variables get addresses, and then their first values.
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "isa/base/errors.h"
#include "sim/device/state.h"

namespace warpline {
namespace {

using VariableStorage = isa::Variable::Storage;

bool is_in_device_memory(const isa::Variable& variable) {
  return !variable.is_extern &&
         (variable.storage == VariableStorage::Global || variable.storage == VariableStorage::Constant);
}

DeviceRange range_of_variable(const isa::Module& module, const isa::Variable& variable) {
  return {variable.address + (variable.storage == VariableStorage::Constant ? module.constant_base : 0),
          variable.bytes};
}

u64 resolve_reference(const isa::Module& module, const isa::Variable::Reference& reference) {
  if (const std::optional<u32> function = module.find_function(reference.name))
    return isa::Module::address_of_function(*function);
  const isa::Variable* target = module.find_variable(reference.name);
  const isa::Lexer lexer = module.lexer_at({});
  if (!target) lexer.fail(reference.position, unknown("variable", reference.name, keys_of(module.variables)));
  if (!is_in_device_memory(*target))
    lexer.fail(reference.position, quote(reference.name) + " has no address before a launch");
  const bool needs_window = reference.generic && target->storage == VariableStorage::Constant;
  return target->address + reference.addend + (needs_window ? join_words(0, isa::window_of(isa::Space::Constant)) : 0);
}

// ptxas heeds -maxntid and -minnctapersm only where it has no -maxrregcount.
void apply_bounds(const BinaryOptions& binary, isa::FunctionDefinition& kernel) {
  if (binary.compiler.max_registers) {
    if (binary.overrides_directives) kernel.max_registers = binary.compiler.max_registers;
    return;
  }
  const auto apply = [&](u32 option, u32& directive) {
    if (option && (!directive || binary.overrides_directives)) directive = option;
  };
  apply(binary.max_threads, kernel.max_threads);
  apply(binary.min_blocks_per_core, kernel.min_blocks_per_core);
}

}  // namespace

KernelHandle find_kernel(const ModuleHandle& module, std::string_view name) {
  return {module, &module->kernel_named(name)};
}

ModuleHandle Device::load_module(std::string name, std::string ptx, std::optional<BinaryOptions> binary,
                                 const std::map<std::string, DeviceAddress>& addresses) {
  const auto module = std::make_shared<isa::Module>(std::move(name), std::move(ptx));
  for (isa::FunctionDefinition& function : module->functions) {
    if (binary && function.is_kernel) apply_bounds(*binary, function);
  }
  isa::GlobalMemory& memory = state_->memory;
  for (const auto& [symbol, address] : addresses) {
    const auto found = module->variables.find(symbol);
    if (found == module->variables.end() || found->second.storage != VariableStorage::Global)
      throw InputError(fmt::format("only a .global variable, by its name in the PTX, can be given an address: not {}",
                                   quote(symbol)));
    found->second.address =
        memory.allocate_at(address, found->second.bytes, "variable " + quote(isa::demangle(symbol))).address;
  }
  module->constant_base =
      memory.allocate(isa::kConstantBankBytes, "constant memory", isa::GlobalMemory::kAlignment, true).address;
  state_->constant_banks.push_back({module->constant_base, isa::kConstantBankBytes});
  for (auto& [symbol, variable] : module->variables) {
    if (variable.is_extern || variable.storage != VariableStorage::Global || addresses.contains(symbol)) continue;
    // The host shares whole pages.
    const u64 alignment = std::max<u64>(variable.alignment, variable.is_managed ? getpagesize() : 0);
    try {
      variable.address = memory.allocate(variable.bytes, "variable " + quote(isa::demangle(symbol)), alignment).address;
    } catch (const InputError& error) {
      module->lexer_at({}).fail(variable.position, error.what());
    }
  }
  for (const auto& [symbol, variable] : module->variables) {
    if (!is_in_device_memory(variable)) continue;
    const DeviceAddress address = range_of_variable(*module, variable).address;
    std::ranges::copy(variable.initial, edit(address, variable.initial.size()).begin());
    for (const isa::Variable::Reference& reference : variable.references) {
      const u64 value = resolve_reference(*module, reference) >> (8 * reference.first_byte);
      std::memcpy(edit(address + reference.at, reference.bytes).data(), &value, reference.bytes);
    }
  }
  state_->modules[module].binary = std::move(binary);
  return module;
}

void Device::unload_module(const ModuleHandle& module) {
  if (!state_->modules.erase(module)) throw InputError("the module is not loaded");
  for (const auto& [symbol, variable] : module->variables) {
    if (is_in_device_memory(variable) && variable.storage == VariableStorage::Global) free(variable.address);
  }
  // The constant bank stays: a constant cache may still hold its lines.
}

void Device::bind_texture(const ModuleHandle& module, std::string_view name, u64 handle) {
  for (const auto& [symbol, variable] : module->variables) {
    if (variable.handle == isa::Variable::Handle::None || !is_in_device_memory(variable)) continue;
    if (variable.bytes < sizeof handle || (symbol != name && !isa::is_source_name_of(name, symbol))) continue;
    std::memcpy(edit(range_of_variable(*module, variable).address, sizeof handle).data(), &handle, sizeof handle);
  }
}

DeviceRange Device::find_symbol(const ModuleHandle& module, std::string_view name) const {
  std::vector<std::string> all, matches;
  for (const auto& [symbol, variable] : module->variables) {
    if (!is_in_device_memory(variable)) continue;
    if (symbol == name) return range_of_variable(*module, variable);
    all.push_back(isa::demangle(symbol));
    if (isa::is_source_name_of(name, symbol)) matches.push_back(symbol);
  }
  if (matches.empty()) throw InputError(unknown(".global or .const variable", name, all));
  if (matches.size() > 1)
    throw InputError(fmt::format("{} is ambiguous: it could be {}", quote(name), fmt::join(matches, " or ")));
  return range_of_variable(*module, *module->find_variable(matches.front()));
}

}  // namespace warpline
