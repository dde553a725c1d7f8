#include "isa/ptx/body.h"

#include <fmt/format.h>

#include "isa/ptx/limits.h"

namespace warpline::isa {

u32 Linkage::require(u32 definition) {
  const auto [entry, is_new] = indices.try_emplace(definition, definitions.size());
  if (is_new) definitions.push_back(definition);
  return entry->second;
}

void Linkage::count_targets(size_t count, const Module& module, Position position) {
  target_count += count;
  if (target_count <= kMaxTargets) return;
  module.lexer_at(position).fail(
      position, fmt::format("indirect branches and calls are limited to {} targets in all", kMaxTargets));
}

Body::Body(Kernel& of_kernel, Linkage& shared, u32 index)
    : kernel(of_kernel),
      linkage(shared),
      module(*kernel.module),
      definition(module.functions[index]),
      function{.definition = index},
      lexer(module.lexer_at(definition.body.value())),
      scopes(lexer, function, module) {}

u32 Body::place_shared(const Variable& variable) {
  const u64 address = round_up(kernel.static_shared_bytes, variable.alignment);
  if (address + variable.bytes > kMaxSharedBytes) {
    lexer.fail(variable.position, fmt::format("shared memory is limited to {} MiB", kMaxSharedBytes >> 20));
  }
  kernel.static_shared_bytes = address + variable.bytes;
  return address;
}

u32 Body::reserve_frame(Function& owner, const Variable& variable) const {
  if (round_up(owner.frame_bytes, variable.alignment) + variable.bytes > kMaxLocalBytes) {
    lexer.fail(variable.position, fmt::format("local memory is limited to {} KiB a thread", kMaxLocalBytes >> 10));
  }
  return owner.reserve_frame(variable.bytes, variable.alignment);
}

u32 Body::place_in_kernel_frame(const Variable& variable) {
  return reserve_frame(definition.is_kernel ? function : kernel.functions[0], variable);
}

u32 Body::place_once(const Variable& variable) {
  const auto [entry, is_new] = linkage.addresses.try_emplace(&variable);
  if (is_new) {
    entry->second =
        variable.storage == Variable::Storage::Shared ? place_shared(variable) : place_in_kernel_frame(variable);
  }
  return entry->second;
}

void Body::warn(std::string_view message) {
  constexpr size_t kMostWarnings = 16;
  if (kernel.warnings.size() < kMostWarnings) kernel.warnings.insert(fmt::format("{}: {}", module.file_name, message));
}

BasicBlock& Body::open_block() {
  const std::vector<Instruction>& code = function.blocks.back().code;
  if (!code.empty() && code.back().ends_block()) function.blocks.push_back({.label = function.label_count++});
  return function.blocks.back();
}

Operand Body::carry() {
  if (!carry_flag.is_variable()) carry_flag = function.new_predicate();
  return carry_flag;
}

}  // namespace warpline::isa
