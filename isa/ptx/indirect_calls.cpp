#include "isa/ptx/indirect_calls.h"

#include <set>
#include <utility>

namespace warpline::isa {

Layout layout_of(const Signature& signature) {
  Layout layout{signature.results.size()};
  for (const std::vector<Variable>* list : {&signature.results, &signature.parameters}) {
    for (const Variable& variable : *list) layout.insert(layout.end(), {variable.address, variable.bytes});
  }
  return layout;
}

FunctionTables::FunctionTables(const Module& module) {
  std::set<u32> listed;
  for (const auto& [name, variable] : module.variables) {
    for (const Variable::Reference& reference : variable.references) {
      if (const std::optional<u32> index = module.find_function(reference.name)) listed.insert(*index);
    }
  }
  for (const u32 index : listed) {
    const FunctionDefinition& function = module.functions[index];
    if (function.body && !function.is_kernel) unused_[layout_of(function)].push_back(index);
  }
}

void FunctionTables::require_reachable(Linkage& linkage) {
  std::erase_if(unused_, [&](const auto& entry) {
    if (!linkage.called_layouts.contains(entry.first)) return false;
    for (const u32 index : entry.second) linkage.require(index);
    return true;
  });
}

void resolve_indirect_calls(Kernel& kernel, Linkage& linkage) {
  std::vector<std::vector<u32>> reachable(linkage.called_layouts.size());
  for (u32 index = 1; index < linkage.definitions.size(); ++index) {
    const auto called = linkage.called_layouts.find(layout_of(kernel.module->functions[linkage.definitions[index]]));
    if (called != linkage.called_layouts.end()) reachable[called->second].push_back(index);
  }
  for (Function& function : kernel.functions) {
    for (BasicBlock& block : function.blocks) {
      if (block.code.empty() || block.code.back().kind != Kind::Call || !block.code.back().targets.empty()) continue;
      Instruction& call = block.code.back();
      call.targets = reachable[std::exchange(call.immediate, 0)];
      linkage.count_targets(call.targets.size(), *kernel.module, kernel.origins[call.origin].position);
    }
  }
}

}  // namespace warpline::isa
