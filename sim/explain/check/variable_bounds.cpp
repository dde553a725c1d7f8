#include "sim/explain/check/variable_bounds.h"

#include <algorithm>
#include <utility>

#include "isa/kernel_reader.h"

namespace warpline::explain {
namespace {

// Where a register's value comes from: a variable's address, by the first origin that names it, or one of these.
using Provenance = u32;
constexpr Provenance kUnset = ~0U, kNumber = ~1U, kMixed = ~2U;

Provenance either(Provenance a, Provenance b) { return a == kUnset || a == b ? b : b == kUnset ? a : kMixed; }
Provenance sum_of(Provenance a, Provenance b) {
  return a == kUnset || b == kUnset ? kUnset : a == kNumber ? b : b == kNumber ? a : either(a, b);
}

// Within a basic block it follows the order of the code; beyond, a register has what any block leaves in it.
class ProvenanceTracer {
 public:
  ProvenanceTracer(const isa::Function& function, const std::map<u32, Provenance>& named)
      : function_(function), named_(named), left_(function.variable_count, kUnset) {}

  void trace(std::vector<Provenance>& of_accesses) {
    constexpr int kMostPasses = 32;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      if (!walk(nullptr)) return void(walk(&of_accesses));
    }
  }

 private:
  // Returns whether anything has changed.
  bool walk(std::vector<Provenance>* of_accesses) {
    bool changed = false;
    for (const isa::BasicBlock& block : function_.blocks) {
      in_block_.clear();
      for (const isa::Instruction& in : block.code) {
        if (of_accesses &&
            (in.kind == isa::Kind::Load || in.kind == isa::Kind::Store || in.kind == isa::Kind::Atomic)) {
          Provenance& known = (*of_accesses)[in.origin];
          known = either(known, named_.contains(in.origin) ? named_.at(in.origin) : of(in.src[0]));
        }
        const Provenance result = result_of(in);
        for (const isa::Operand target : in.dst) {
          if (target.is_register()) in_block_[target.index] = in.is_guarded() ? either(result, of(target)) : result;
        }
      }
      for (const auto& [index, last] : in_block_) {
        const Provenance joined = either(left_[index], last);
        changed |= std::exchange(left_[index], joined) != joined;
      }
    }
    return changed;
  }

  Provenance of(isa::Operand operand) const {
    if (!operand.is_register()) return kNumber;
    const auto found = in_block_.find(operand.index);
    return found == in_block_.end() ? left_[operand.index] : found->second;
  }

  Provenance result_of(const isa::Instruction& in) const {
    if (in.kind != isa::Kind::Compute) return kNumber;
    if (named_.contains(in.origin)) return named_.at(in.origin);
    if (in.is("selp")) return either(of(in.src[0]), of(in.src[in.dst.size()]));
    Provenance all = kNumber;
    for (size_t i = 0; i < in.src.size(); ++i) {
      const Provenance source = of(in.src[i]);
      const bool is_subtracted = in.is("sub") && i >= in.dst.size() && source < kMixed;
      all = sum_of(all, is_subtracted ? kMixed : source);
    }
    static constexpr std::array<std::string_view, 9> kOffsetting{"mov", "cvt", "cvta", "add", "sub",
                                                                 "mad", "and", "or",   "xor"};
    return all < kMixed && !std::ranges::count(kOffsetting, in.name) ? kMixed : all;
  }

  const isa::Function& function_;
  const std::map<u32, Provenance>& named_;
  std::vector<Provenance> left_;
  std::map<u32, Provenance> in_block_;
};

}  // namespace

std::vector<std::optional<isa::NamedVariable>> intended_variables(const isa::KernelInfo& kernel) {
  std::vector<std::optional<isa::NamedVariable>> variables(kernel.origins.size());
  if (kernel.named_variables.empty()) return variables;
  std::map<u32, Provenance> named;
  std::map<std::pair<isa::Space, u32>, Provenance> by_place;
  for (const auto& [origin, variable] : kernel.named_variables)
    named[origin] = by_place.try_emplace({variable.space, variable.address}, origin).first->second;

  // Lowering has folded the addresses into plain numbers, so this goes back to the code as it was read.
  std::vector<Provenance> of_accesses(kernel.origins.size(), kUnset);
  for (const isa::Function& function : isa::read_kernel(kernel.module, *kernel.definition).functions)
    ProvenanceTracer(function, named).trace(of_accesses);
  for (size_t origin = 0; origin < variables.size(); ++origin) {
    if (of_accesses[origin] < kMixed) variables[origin] = kernel.named_variables.at(of_accesses[origin]);
  }
  return variables;
}

}  // namespace warpline::explain
