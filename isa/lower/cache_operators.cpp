// Writes the operators of -dlcm, -flcm, -dscm and -fscm into the code, so that no later pass can tell who chose them.
#include <span>

#include "isa/lower/edit.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {
namespace {

// No option reaches an access with a scope or an eviction priority.
bool takes_operator(const Instruction& in) {
  const bool has_priority = in.has("L1::evict_normal") || in.has("L1::evict_unchanged") || in.has("L1::evict_first") ||
                            in.has("L1::evict_last") || in.has("L1::no_allocate");
  return (in.space == Space::Global || in.space == Space::Generic) && !in.is_strong() && !has_priority;
}

void apply(Instruction& in, std::span<const std::string_view> operators, size_t choice, bool is_forced) {
  if (choice == 0 || !takes_operator(in)) return;
  if (in.has("nc") && operators[choice] != "cs") return;
  Modifiers all;
  for (const std::string_view name : operators.subspan(1)) all.set(*modifier_index(name));
  if (!is_forced && (in.modifiers & all).any()) return;
  in.modifiers &= ~all;
  in.modifiers.set(*modifier_index(operators[choice]));
}

}  // namespace

void apply_cache_operators(Function& function, const CompileOptions& options) {
  for_each_instruction(function, [&](Instruction& in) {
    if (in.is("ld") || in.is("ldu")) {
      apply(in, kLoadCacheNames, static_cast<size_t>(options.load_cache), options.forces_load_cache);
    } else if (in.is("st")) {
      apply(in, kStoreCacheNames, static_cast<size_t>(options.store_cache), options.forces_store_cache);
    }
  });
}

}  // namespace warpline::isa::lower
