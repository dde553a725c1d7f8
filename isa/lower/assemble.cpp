// Lays the functions end to end, and resolves labels, meeting points and stack frames.
#include <algorithm>

#include "isa/lower/calls.h"
#include "isa/lower/edit.h"
#include "isa/lower/passes.h"
#include "isa/ptx/limits.h"

namespace warpline::isa::lower {
namespace {

constexpr u32 kFrameAlignment = 16;

// Returns the bytes of stack that the function touches: its frame, and the arguments beyond it.
u32 append_function(Function& function, Code& code) {
  const FlowGraph graph(function);
  const Indices meeting = post_dominators(graph);
  Indices start{static_cast<u32>(code.size())};
  for (const BasicBlock& block : function.blocks) start.push_back(start.back() + block.code.size());

  u32 touched = function.frame_bytes;
  for (u32 block = 0; block < graph.size(); ++block) {
    for (Instruction& in : function.blocks[block].code) {
      if (in.kind == Kind::Branch) {
        for (u32& target : in.targets) target = start[graph.block_of_label[target]];
        if (meeting[block] != kNowhere) in.reconverge = start[meeting[block]];
      } else if (in.is("skip")) {
        in.guard = in.src[0];
        replace(in, make_jump(code.size() + 1));
      } else if (in.kind == Kind::Call) {
        in.immediate = function.frame_bytes;
      } else if (in.beyond_frame) {
        in.immediate += function.frame_bytes;
        in.beyond_frame = false;
        touched = std::max<u32>(touched, in.immediate + in.bytes);
      }
      code.push_back(std::move(in));
    }
  }
  return touched;
}

void count_storage(Program& program) {
  program.predicate_count = 1;
  for (const Instruction& in : program.code) {
    for_each_variable(in, [&](Operand operand) {
      u32& count = operand.is_predicate() ? program.predicate_count : program.register_rows;
      count = std::max(count, operand.index + 1);
    });
    if (in.is_spill) (in.kind == Kind::Load ? program.spill_load_bytes : program.spill_store_bytes) += in.bytes;
  }
}

}  // namespace

Program assemble(Kernel kernel, u32 stack_bytes) {
  const CallGraph calls(kernel);
  std::vector<Function> functions = std::move(kernel.functions);
  Program program{std::move(kernel)};

  std::vector<u64> stack(functions.size());
  for (u32 index = 0; index < functions.size(); ++index) {
    Function& function = functions[index];
    function.reserve_frame(0, functions.size() > 1 ? kFrameAlignment : 4);
    const u32 entry = program.code.size(), touched = append_function(function, program.code);
    stack[index] = touched;
    if (index > 0) program.callees[Module::address_of_function(function.definition)] = {entry, touched};
  }
  for (const u32 caller : calls.callees_first) {
    u64 deepest = stack[caller];
    for (const u32 callee : calls.callees[caller]) {
      deepest = std::max(deepest, functions[caller].frame_bytes + stack[callee]);
    }
    stack[caller] = deepest;
  }
  const bool recurses = std::ranges::find(calls.is_recursive, true) != calls.is_recursive.end();
  const u64 wanted = stack[0] + (recurses ? std::max(stack_bytes, kRecursionStackBytes) : 0);
  // A call that does not fit is a stack overflow, if it is ever made.
  program.local_bytes = round_up(std::min<u64>(wanted, u64{functions[0].frame_bytes} + kMaxLocalBytes), 4);
  count_storage(program);
  return program;
}

}  // namespace warpline::isa::lower
