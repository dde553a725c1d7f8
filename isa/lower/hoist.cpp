// Moves what a loop does not change out of it, as long as there are registers to hold the results.
#include <algorithm>

#include "isa/lower/pressure.h"
#include "isa/lower/values.h"

namespace warpline::isa::lower {
namespace {

constexpr u32 kHeadroom = 4;  // registers left for the scheduler
constexpr u32 kMostUniforms = 48, kMostPredicates = 4;

class Hoister {
 public:
  explicit Hoister(Context& context)
      : context_(context),
        function_(context.function),
        shape_(function_),
        writes_(count_writes(function_)),
        uses_(function_.variable_count),
        home_(function_.variable_count),
        members_(shape_.loops.all.size()) {}

  void run() {
    if (members_.empty()) return;
    pressures_ = block_pressures(context_, Liveness(function_, shape_.graph));
    budget_ = register_target(context_, std::ranges::max(pressures_)) - kHeadroom;
    for (const u32 block : shape_.dominators.preorder) {
      for (const Instruction& in : function_.blocks[block].code) {
        for_each_read(in, [&](Operand use) { ++uses_[use.index]; });
        for (const Operand result : in.dst) home_[result.index] = block;
      }
      const Loops& loops = shape_.loops;
      for (u32 loop = loops.innermost[block]; loop != kNowhere; loop = loops.all[loop].parent) {
        members_[loop].push_back(block);
      }
    }
    for (u32 loop = 0; loop < members_.size(); ++loop) hoist_from(loop);
    for (BasicBlock& block : function_.blocks) sweep(block);
  }

 private:
  bool is_invariant(const Instruction& in, u32 loop) const {
    bool invariant = is_movable(in) && !in.is("number");  // ptxas loads these only after it has hoisted
    for (const Operand result : in.dst) invariant &= writes_[result.index] == 1;
    for_each_read(in, [&](Operand use) { invariant &= !shape_.loops.contains(loop, home_[use.index]); });
    return invariant;
  }

  void hoist_from(u32 loop) {
    const u32 preheader = shape_.dominators.parent[shape_.loops.all[loop].header];
    if (shape_.graph.successors[preheader].size() != 1) return;
    int pressure = 0, added = 0;
    u32 uniforms = 0, predicates = 0;
    for (const u32 block : members_[loop]) pressure = std::max<int>(pressure, pressures_[block]);
    Code hoisted;
    for (const u32 block : members_[loop]) {
      if (shape_.loops.innermost[block] != loop) continue;
      for (Instruction& in : function_.blocks[block].code) {
        if (!is_invariant(in, loop)) continue;
        int growth = 0;
        for (const Operand result : in.dst) growth += context_.is_vector(result);
        for_each_read(in, [&](Operand use) { growth -= context_.is_vector(use) && uses_[use.index] == 1; });
        if (growth > 0 && pressure + added + growth > budget_) continue;
        if (context_.is_uniform(in.dst[0])) {
          uniforms += in.dst.size();
          if (uniforms > kMostUniforms) continue;
        }
        if (in.dst[0].is_predicate() && !in.is("step") && ++predicates > kMostPredicates) continue;
        added += growth;
        for (const Operand result : in.dst) home_[result.index] = preheader;
        hoisted.push_back(in);
        hoisted.back().ptx_count = 0;
        retire(in);
      }
    }
    for (const u32 block : members_[loop]) pressures_[block] += std::max(added, 0);
    BasicBlock& target = function_.blocks[preheader];
    target.code.insert(before_terminator(target), hoisted.begin(), hoisted.end());
  }

  Context& context_;
  Function& function_;
  const Shape shape_;
  Indices writes_, uses_, home_, pressures_;
  std::vector<Indices> members_;  // of each loop, dominators first
  int budget_ = 0;
};

}  // namespace

void hoist_invariants(Context& context) { Hoister(context).run(); }

void add_preheaders(Function& function) {
  const Shape shape(function);
  Indices preheader_label(shape.graph.size(), kNowhere);
  for (u32 loop = 0; loop < shape.loops.all.size(); ++loop) {
    const u32 header = shape.loops.all[loop].header;
    if (shape.loops.contains(loop, header - 1) && falls_through(function.blocks[header - 1])) continue;
    preheader_label[header] = function.label_count++;
    for (const u32 from : shape.graph.predecessors[header]) {
      BasicBlock& block = function.blocks[from];
      if (shape.loops.contains(loop, from) || !terminator(block) || block.code.back().kind != Kind::Branch) continue;
      std::ranges::replace(block.code.back().targets, function.blocks[header].label, preheader_label[header]);
    }
  }
  std::vector<BasicBlock> blocks;
  for (u32 block = 0; block < shape.graph.size(); ++block) {
    if (preheader_label[block] != kNowhere) blocks.push_back({.label = preheader_label[block]});
    blocks.push_back(std::move(function.blocks[block]));
  }
  function.blocks = std::move(blocks);
}

}  // namespace warpline::isa::lower
