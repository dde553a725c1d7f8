// What is known while the body of one function is being read.
#pragma once

#include "isa/ptx/scopes.h"

namespace warpline::isa {

// The number of a function's results, then the offset and size of each result and parameter.
using Layout = std::vector<u64>;

// What the functions of one kernel share.
struct Linkage {
  // The index in Kernel::functions of a function of the module. One that is new will be read in its turn.
  u32 require(u32 definition);
  // Refuses a kernel whose indirect branches and calls can go to too many places.
  void count_targets(size_t count, const Module& module, Position position);

  std::vector<u32> definitions;
  std::map<u32, u32> indices;
  std::map<const Variable*, u32> addresses;  // of the module's .shared and .local variables
  std::map<ModuleWord, u32> homes;           // the local addresses of the module's registers
  // Where alloca takes memory from, once a function has needed it. The word at its end is the stack pointer.
  std::optional<u32> alloca_area;
  u32 alloca_bytes = 0;
  bool may_unroll = true;
  // Until every function is known, an indirect call holds the number that its layout has here.
  std::map<Layout, u32> called_layouts;
  u64 statement_count = 0, operation_count = 0, target_count = 0;
};

struct Body {
  Body(Kernel& of_kernel, Linkage& shared, u32 index);

  // Gives a variable its place in the block's shared memory.
  u32 place_shared(const Variable& variable);
  // ... or in the function's frame.
  u32 place_local(const Variable& variable) { return reserve_frame(function, variable); }
  // ... or in the kernel's, where every function can reach it.
  u32 place_in_kernel_frame(const Variable& variable);
  // The place of a shared or local variable that several functions may name.
  u32 place_once(const Variable& variable);
  // Says once that something is accepted, but has no effect or not its full one.
  void warn(std::string_view message);
  // A `.param` that the function declares for a call of its own. Its words are registers until the call.
  bool is_call_argument(const Variable& variable) const { return call_arguments.contains(&variable); }
  Operand carry();
  // The block that the next instruction goes in: a new one after a jump or a call.
  BasicBlock& open_block();

  Kernel& kernel;
  Linkage& linkage;
  const Module& module;
  const FunctionDefinition& definition;
  Function function;
  Lexer lexer;
  Scopes scopes;
  std::map<const Variable*, std::map<u64, Operand>> call_arguments;  // by byte offset
  std::vector<Operands> register_results;                            // one for each of the function's results
  Operand carry_flag = Operand::always();
  bool moves_stack_pointer = false;

 private:
  u32 reserve_frame(Function& owner, const Variable& variable) const;
};

}  // namespace warpline::isa
