#include "isa/compile.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/errors.h"
#include "isa/kernel_reader.h"
#include "isa/lower/allocate.h"
#include "isa/lower/calls.h"
#include "isa/lower/edit.h"
#include "isa/lower/pressure.h"
#include "isa/lower/spill_slots.h"

namespace warpline::isa {
namespace {

using namespace lower;

constexpr u32 kFewestRegisters = 16;

// The work of several passes grows with the square of the depth.
void check_nesting(const Kernel& kernel, const Function& function) {
  constexpr u32 kDeepest = 1000;
  const Loops loops = Shape(function).loops;
  const auto loop = std::ranges::find(loops.all, kDeepest + 1, &Loops::Loop::depth);
  if (loop == loops.all.end()) return;
  const auto block = std::find_if(function.blocks.begin() + loop->header, function.blocks.end(),
                                  [](const BasicBlock& each) { return !each.code.empty(); });
  throw InputError(
      fmt::format("{}: loops may be nested {} deep", kernel.describe_origin(block->code[0].origin), kDeepest));
}

// What decides results and counts, and so is the same for both executors.
Kernel prepare(std::shared_ptr<const Module> module, const FunctionDefinition& definition,
               const CompileOptions& options) {
  Kernel kernel = read_kernel(std::move(module), definition, options.stack_bytes);
  for (Function& function : kernel.functions) {
    apply_cache_operators(function, options);
    simplify_branches(function);
    check_nesting(kernel, function);
    if (options.fuse_multiply_add) fuse_multiply_adds(function);
  }
  mark_spin_loops(kernel);
  return kernel;
}

// As in ptxas, what the kernel itself declares overrides the option.
u32 register_limit(const FunctionDefinition& kernel, const CompileOptions& options) {
  constexpr u32 kGranule = 8, kSchedulers = 4;
  const Target& target = options.target;
  const u64 threads = kernel.required_block ? kernel.required_block->volume() : kernel.max_threads;
  u64 limit = options.max_registers ? options.max_registers : target.max_registers;
  if (threads) {
    const u64 warps = round_up(divide_up(threads, kWarpLanes) * std::max(1U, kernel.min_blocks_per_core), kSchedulers);
    const u64 fitting = target.registers_per_core / (warps * kWarpLanes) / kGranule * kGranule;
    limit = kernel.min_blocks_per_core ? fitting : std::min(limit, fitting);
  }
  if (kernel.max_registers) limit = kernel.max_registers;
  return std::max<u64>(std::min<u64>(limit, target.max_registers), kFewestRegisters);
}

// Warps that `setmaxnreg.inc` gives more registers take them from others, so the launch needs no more.
u32 most_registers_claimed(const Kernel& kernel) {
  u32 most = 0;
  for_each_instruction(kernel.functions[0], [&](const Instruction& in) {
    if (in.is("setmaxnreg") && in.has("inc")) most = std::max<u32>(most, in.immediate);
  });
  return most;
}

// A kernel first loads its stack pointer and, on a GPU with uniform registers, the descriptor of global memory.
void add_prologue(Context& context) {
  bool uses_global = false;
  for_each_instruction(context.function,
                       [&](const Instruction& in) { uses_global |= in.is_access() && in.space == Space::Global; });
  Code& code = context.function.blocks[0].code;
  if (uses_global && context.target.has_uniform_path) code.insert(code.begin(), make_step("descriptor", Unit::Uniform));
  code.insert(code.begin(), make_step("stack", Unit::Integer));
}

void optimise(Context& context) {
  Function& function = context.function;
  enter_ssa(context);
  simplify_values(context);
  mark_uniform_branches(context);
  leave_ssa(context);
  unroll_loops(context);
  promote_private_arrays(context);

  enter_ssa(context);
  simplify_values(context);
  vectorize_accesses(context);
  hoist_invariants(context);
  add_packing_copies(context);
  combine_instructions(context);
  mark_uniform_branches(context);
  find_uniform_values(context);
  load_scalar_operands(context);
  expand_operations(context);
  hoist_invariants(context);
  predicate_selections(function);
  leave_ssa(context);

  predicate_branches(function);
  balance_units(context);
  schedule(context);
  if (context.target.independent_threads) add_yields(function);
}

void place_uniform_rows(Program& program, u32 first_row) {
  program.first_uniform_row = program.register_rows = first_row;
  for (Instruction& in : program.code) {
    for_each_variable(in, [&](Operand& operand) {
      if (!operand.is_register() || operand.index < kUniformRows) return;
      operand.index += first_row - kUniformRows;
      program.register_rows = std::max(program.register_rows, operand.index + 1);
    });
  }
}

}  // namespace

Program compile_functional(std::shared_ptr<const Module> module, const FunctionDefinition& definition,
                           const CompileOptions& options) {
  Kernel kernel = prepare(std::move(module), definition, options);
  number_variables(kernel);
  return assemble(std::move(kernel), options.stack_bytes);
}

Program compile(std::shared_ptr<const Module> module, const FunctionDefinition& definition,
                const CompileOptions& options) {
  Kernel kernel = prepare(std::move(module), definition, options);
  const CallGraph calls(kernel);
  const u32 at_launch = register_limit(definition, options), claimed = most_registers_claimed(kernel);
  const u32 limit = std::max(at_launch, claimed) - kReservedRegisters;
  RegisterCounts counts;
  for (const u32 index : calls.callees_first) {
    Context context{kernel.functions[index], kernel, options.target, limit, options.known_registers, index == 0};
    optimise(context);
    if (context.is_entry) add_prologue(context);
    add_reconvergence(context.function);
    counts = allocate_registers(context, counts, calls.is_recursive[index]);
    // Their address takes the place of the stack pointer, which is one of the reserved registers.
    if (context.is_entry && kernel.may_spill_to_shared) move_spills_to_shared(context, counts.vector);
  }
  Program program = assemble(std::move(kernel), options.stack_bytes);
  place_uniform_rows(program, counts.vector + program.may_spill_to_shared);
  program.registers_per_thread = claimed ? at_launch : counts.vector + kReservedRegisters;
  if (options.known_registers) program.registers_per_thread = options.known_registers;
  return program;
}

}  // namespace warpline::isa
