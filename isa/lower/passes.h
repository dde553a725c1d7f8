// The passes of the compiler. isa/compile.cpp runs them, and docs/lowering.md describes them.
#pragma once

#include "isa/compile.h"

namespace warpline::isa::lower {

// A function on its way to machine code.
struct Context {
  Function& function;
  KernelInfo& kernel;
  const Target& target;
  u32 register_limit;   // without the reserved ones
  u32 known_registers;  // see CompileOptions
  bool is_entry;
  std::vector<bool> uniform;  // the variables that live in uniform registers

  Operand literal(u64 value) const { return kernel.constants.literal(value); }
  std::optional<u32> value_of(Operand operand) const { return kernel.constants.literal_value(operand); }
  bool is_uniform(Operand operand) const {
    return operand.is_register() && operand.index < uniform.size() && uniform[operand.index];
  }
  // Takes room in the register file.
  bool is_vector(Operand operand) const { return operand.is_register() && !is_uniform(operand); }
  Operand new_uniform() {
    const Operand fresh = function.new_register();
    uniform.resize(function.variable_count);
    uniform[fresh.index] = true;
    return fresh;
  }
};

// Control flow. After `simplify_branches` every block is reachable, which the other passes rely on.
void simplify_branches(Function& function);
void remove_unreachable(Function& function);
void add_preheaders(Function& function);
void unroll_loops(Context& context);
void promote_private_arrays(Context& context);
// `among` picks the blocks whose branches may go; all, if it is empty.
void predicate_branches(Function& function, const std::vector<bool>& among = {});
void add_reconvergence(Function& function);
void add_yields(Function& function);
void mark_spin_loops(Kernel& kernel);

void apply_cache_operators(Function& function, const CompileOptions& options);
void fuse_multiply_adds(Function& function);

// Between these two, a variable has one value wherever it is read: see ssa.cpp.
void enter_ssa(Context& context);
void leave_ssa(Context& context);

void simplify_values(Context& context);
void share_equal_values(Context& context);
void remove_dead_code(Function& function);
void hoist_invariants(Context& context);
void combine_instructions(Context& context);
void predicate_selections(Function& function);
void vectorize_accesses(Context& context);
void add_packing_copies(Context& context);
void mark_uniform_branches(Context& context);
void find_uniform_values(Context& context);
void expand_operations(Context& context);
void load_scalar_operands(Context& context);

void recompute_cheap_values(Context& context, u32 registers);
void schedule(Context& context);
// The second half of `schedule`, with the number of registers given. If `is_sparing`, some are left for addresses.
void hide_latencies(Context& context, u32 registers, bool is_sparing = false);
void balance_units(Context& context);

// Gives each variable a register of its own.
void number_variables(Kernel& kernel);
Program assemble(Kernel kernel, u32 stack_bytes);

}  // namespace warpline::isa::lower
