#include "isa/lower/divergence.h"

#include "isa/lower/edit.h"

namespace warpline::isa::lower {
namespace {

// Whether equal sources give every lane the same result.
bool keeps_lanes_alike(const Instruction& in) {
  if (in.crosses_lanes()) return false;
  if (in.unit == Unit::SpecialRegister) return in.name.starts_with("%ctaid");
  if (in.kind == Kind::Load) return !(region::of(in.space) & region::kLocal) && !in.is_strong();
  return in.is_pure() && !in.is("frame");
}

class Analysis {
 public:
  Analysis(const Function& function, Divergence& result)
      : function_(function),
        shape_(function),
        meetings_(post_dominators(shape_.graph)),
        result_(result),
        dependents_(find_dependents(function)),
        deciders_(function.variable_count),
        diverges_(function.blocks.size()),
        is_joined_(function.blocks.size()) {}

  void run(bool is_entry) {
    for (u32 block = 0; block < function_.blocks.size(); ++block) {
      if (!is_entry || shape_.loops.is_irreducible) {
        result_.is_partial[block] = true;
        join_at(block);
      }
      for (const Instruction& in : function_.blocks[block].code) {
        if (in.kind == Kind::Branch) for_each_read(in, [&](Operand use) { deciders_[use.index].push_back(block); });
        if (keeps_lanes_alike(in)) continue;
        for (const Operand result : in.dst) pending_.push_back(result.index);
      }
    }
    while (!pending_.empty()) {
      const u32 variable = pending_.back();
      pending_.pop_back();
      if (result_.varies[variable]) continue;
      result_.varies[variable] = true;
      pending_.insert(pending_.end(), dependents_[variable].begin(), dependents_[variable].end());
      for (const u32 block : deciders_[variable]) diverge_at(block);
    }
  }

 private:
  // Lanes come to this block by different ways, or after different numbers of turns.
  void join_at(u32 block) {
    if (is_joined_[block]) return;
    is_joined_[block] = true;
    for (const Instruction& in : function_.blocks[block].code) {
      if (in.is("phi")) pending_.push_back(in.src[0].index);
    }
  }

  void diverge_at(u32 branch) {
    if (diverges_[branch]) return;
    diverges_[branch] = true;
    const Loops& loops = shape_.loops;
    const u32 meeting = meetings_[branch];
    for (u32 loop = loops.innermost[branch]; loop != kNowhere; loop = loops.all[loop].parent) {
      const u32 header = loops.all[loop].header;
      if (meeting != kNowhere && meeting != header && loops.contains(loop, meeting)) break;
      join_at(header);
    }
    for (Indices deciding{branch}; !deciding.empty();) {
      const u32 block = deciding.back();
      deciding.pop_back();
      for (const u32 next : shape_.graph.successors[block]) {
        // A loop inside the divergent region is uniform or not on its own account.
        if (!shape_.dominators.dominates(next, block) && !is_entered_only_from(next, block)) join_at(next);
      }
      for_each_controlled(shape_.graph, meetings_, block, [&](u32 controlled) {
        if (!result_.is_partial[controlled]) deciding.push_back(controlled);
        result_.is_partial[controlled] = true;
      });
    }
  }

  bool is_entered_only_from(u32 block, u32 from) const {
    for (const u32 other : shape_.graph.predecessors[block]) {
      if (other != from && !shape_.dominators.dominates(block, other)) return false;
    }
    return true;
  }

  const Function& function_;
  const Shape shape_;
  const Indices meetings_;
  Divergence& result_;
  std::vector<Indices> dependents_, deciders_;
  std::vector<bool> diverges_, is_joined_;
  Indices pending_;
};

}  // namespace

std::vector<Indices> find_dependents(const Function& function) {
  std::vector<Indices> dependents(function.variable_count);
  for_each_instruction(function, [&](const Instruction& in) {
    for_each_read(in, [&](Operand use) {
      for (const Operand result : in.dst) dependents[use.index].push_back(result.index);
    });
  });
  return dependents;
}

Divergence::Divergence(const Function& function, bool is_entry)
    : varies(function.variable_count), is_partial(function.blocks.size()) {
  Analysis(function, *this).run(is_entry);
}

}  // namespace warpline::isa::lower
