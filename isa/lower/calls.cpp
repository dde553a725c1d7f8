#include "isa/lower/calls.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <numeric>

#include "isa/lower/edit.h"
#include "isa/lower/liveness.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {

CallGraph::CallGraph(const Kernel& kernel)
    : callees(kernel.functions.size()), callees_first(callees.size()), is_recursive(callees.size()) {
  boost::adjacency_list<> graph(callees.size());
  for (u32 caller = 0; caller < callees.size(); ++caller) {
    for_each_instruction(kernel.functions[caller], [&](const Instruction& in) {
      if (in.kind == Kind::Call) callees[caller].insert(callees[caller].end(), in.targets.begin(), in.targets.end());
    });
    for (const u32 callee : callees[caller]) boost::add_edge(caller, callee, graph);
  }
  Indices component(callees.size());  // numbered from the leaves up
  boost::strong_components(graph, component.data());
  std::iota(callees_first.begin(), callees_first.end(), 0);
  std::ranges::stable_sort(callees_first, {}, [&](u32 function) { return component[function]; });
  for (u32 caller = 0; caller < callees.size(); ++caller) {
    is_recursive[caller] =
        std::ranges::any_of(callees[caller], [&](u32 callee) { return component[callee] == component[caller]; });
  }
}

void save_around_calls(Function& function, ConstantPool& constants) {
  const Liveness liveness(function, FlowGraph(function));
  std::vector<Operand> variables(function.variable_count);
  for_each_instruction(function, [&](const Instruction& in) {
    for_each_variable(in, [&](Operand operand) { variables[operand.index] = plain(operand); });
  });
  const u32 area = function.reserve_frame(0, 4);
  const Operand zero = constants.literal(0);
  u32 end = area;

  std::vector<BasicBlock> blocks;
  for (u32 index = 0; index < function.blocks.size(); ++index) {
    BasicBlock& block = blocks.emplace_back(std::move(function.blocks[index]));
    if (!terminator(block) || block.code.back().kind != Kind::Call) continue;
    Instruction call = std::move(block.code.back());
    block.code.pop_back();
    BasicBlock after{.label = function.label_count++};
    u32 offset = area;
    for (const u32 live : liveness.out[index]) {
      const Operand value = variables[live], word = value.is_predicate() ? function.new_register() : value;
      if (value.is_predicate()) {
        block.code.push_back(caused_by(call, make("selp.b32", {word}, {constants.literal(1), zero, value})));
      }
      block.code.push_back(caused_by(call, make_spill(Kind::Store, {word}, offset, constants)));
      after.code.push_back(caused_by(call, make_spill(Kind::Load, {word}, offset, constants)));
      if (value.is_predicate()) {
        after.code.push_back(caused_by(call, make("setp.ne.and.u32", {value}, {word, zero, Operand::always()})));
      }
      offset += 4;
    }
    end = std::max(end, offset);
    block.code.push_back(std::move(call));
    blocks.push_back(std::move(after));
  }
  function.reserve_frame(end - area, 4);
  function.blocks = std::move(blocks);
}

void number_variables(Kernel& kernel) {
  const CallGraph calls(kernel);
  u32 registers = 0, predicates = 1;
  for (u32 index = 0; index < kernel.functions.size(); ++index) {
    Function& function = kernel.functions[index];
    if (calls.is_recursive[index]) save_around_calls(function, kernel.constants);
    Indices numbers(function.variable_count, kNowhere);
    for_each_instruction(function, [&](Instruction& in) {
      for_each_variable(in, [&](Operand& operand) {
        u32& number = numbers[operand.index];
        if (number == kNowhere) number = operand.is_predicate() ? predicates++ : registers++;
        operand.index = number;
      });
    });
  }
}

}  // namespace warpline::isa::lower
