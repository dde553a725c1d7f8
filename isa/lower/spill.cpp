// Keeps values in local memory where the registers do not suffice: the one whose next use is farthest away makes room.
//
// The first path that reaches a block decides which values are in registers there, and the others are made to agree.
#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "isa/lower/allocate.h"
#include "isa/lower/next_uses.h"
#include "isa/lower/pressure.h"
#include "isa/lower/spill_slots.h"

namespace warpline::isa::lower {
namespace {

// A value in a register. Each stay there has a new variable as its name, so that each can have a different register.
struct Resident {
  Operand name;
  u32 next_use = 0;
  bool is_stored = false;
};
using Residents = std::map<u32, Resident>;  // by variable; any other live value is in its slot

class Spiller {
 public:
  Spiller(Context& context, u32 registers, u32 kept_across_calls)
      : context_(context),
        function_(context.function),
        registers_(registers),
        kept_across_calls_(kept_across_calls),
        shape_(function_),
        liveness_(function_, shape_.graph),
        next_uses_(function_, shape_, liveness_),
        slots_(context, liveness_),
        is_vector_(vector_variables(context)),
        written_in_(function_.variable_count),
        loop_pressures_(shape_.loops.all.size()),
        entries_(shape_.graph.size()),
        followers_(shape_.graph.size()) {}

  void run() {
    survey();
    entries_[0].emplace();
    for (pending_.insert(0); !pending_.empty();) rewrite(pending_.extract(pending_.begin()).value());
    lay_out();
    for_each_instruction(function_, [&](Instruction& in) {
      for_each_variable(in, [&](Operand& operand) { operand.index = shared_name(operand.index); });
    });
    slots_.assign();
  }

 private:
  // By variable, where it is needed next; kNowhere for never.
  using Futures = std::map<u32, u32>;

  void survey() {
    const Loops& loops = shape_.loops;
    const Indices pressures = block_pressures(context_, liveness_);
    for (u32 block = 0; block < pressures.size(); ++block) {
      for (const Instruction& in : function_.blocks[block].code) {
        for (const Operand result : in.dst) written_in_[result.index].push_back(block);
      }
      for (u32 loop = loops.innermost[block]; loop != kNowhere; loop = loops.all[loop].parent) {
        loop_pressures_[loop] = std::max(loop_pressures_[loop], pressures[block]);
      }
    }
  }

  // Names that meet at the start of a block become one.
  u32 shared_name(u32 name) {
    u32 root = name;
    while (same_as_.contains(root)) root = same_as_[root];
    while (name != root) name = std::exchange(same_as_[name], root);
    return root;
  }

  void transfer(Kind kind, u32 variable) {
    Resident& resident = residents_.at(variable);
    if (kind == Kind::Store && resident.is_stored) return;
    resident.is_stored = true;
    code_.push_back(slots_.transfer(kind, variable, resident.name));
    code_.back().origin = origin_;
  }

  void evict(u32 variable) {
    transfer(Kind::Store, variable);
    residents_.erase(variable);
  }

  // Leaves at most `most` values in registers, or more if they are needed before `horizon`.
  void evict_down_to(s64 most, u32 horizon) {
    while (s64(residents_.size()) > std::max<s64>(most, 0)) {
      const auto [variable, farthest] =
          *std::ranges::max_element(residents_, {}, [](const auto& entry) { return entry.second.next_use; });
      if (farthest.next_use < horizon) return;
      evict(variable);
      const auto mate = residents_.find(slots_.mate_of(variable));
      if (mate != residents_.end() && mate->second.next_use == farthest.next_use) evict(mate->first);
    }
  }

  // Brings `variables` into registers, for a use at `at`.
  void reload(Indices variables, u32 at) {
    std::erase_if(variables, [&](u32 variable) { return !is_vector_[variable]; });
    std::set<u32> missing;
    for (const u32 variable : variables) {
      const auto resident = residents_.find(variable);
      resident == residents_.end() ? void(missing.insert(variable)) : void(resident->second.next_use = at);
    }
    evict_down_to(s64{registers_} - s64(missing.size()), at + 1);
    for (const u32 first : variables) {
      for (const u32 variable : {first, slots_.mate_of(first)}) {
        if (!missing.erase(variable)) continue;
        residents_[variable] = {function_.new_register(), at};
        transfer(Kind::Load, variable);
      }
    }
  }

  // For each instruction, the futures of its variables after it.
  std::vector<Futures> look_ahead(u32 block) const {
    const Code& code = function_.blocks[block].code;
    std::unordered_map<u32, u32> next_use;
    for (const u32 variable : liveness_.out[block])
      next_use[variable] = code.size() + next_uses_.from_end(block, variable);
    std::vector<Futures> futures(code.size());
    for (u32 at = code.size(); at-- > 0;) {
      for_each_variable(code[at], [&](Operand operand) {
        if (is_vector_[operand.index])
          futures[at][operand.index] = next_use.try_emplace(operand.index, kNowhere).first->second;
      });
      for (const Operand result : code[at].dst) next_use[result.index] = kNowhere;
      for_each_needed(code[at], [&](Operand use) { next_use[use.index] = at; });
    }
    return futures;
  }

  void place(Instruction in, u32 at, const Futures& futures) {
    origin_ = in.origin;
    Indices needed, results;
    for_each_needed(in, [&](Operand use) { needed.push_back(use.index); });
    reload(needed, at);
    for_each_read(in, [&](Operand& use) {
      if (is_vector_[use.index]) use.index = residents_.at(use.index).name.index;
    });
    for (const Operand result : in.dst) {
      if (is_vector_[result.index]) results.push_back(result.index);
    }
    for (const auto& [variable, next_use] : futures) {
      const bool is_written = std::ranges::find(results, variable) != results.end();
      if (is_written ? in.kills_results() : next_use == kNowhere) {
        residents_.erase(variable);
      } else if (!is_written) {
        residents_.at(variable).next_use = next_use;
      }
    }
    const s64 room = in.kind == Kind::Call ? std::min(kept_across_calls_, registers_) : registers_;
    evict_down_to(room - s64(in.kills_results() ? results.size() : 0), at + 1);
    for (Operand& result : in.dst) {
      if (!is_vector_[result.index]) continue;
      const Operand name = in.kills_results() ? function_.new_register() : residents_.at(result.index).name;
      residents_[result.index] = {name, futures.at(result.index), in.is("undef") && in.kills_results()};
      result = name;
    }
    code_.push_back(std::move(in));
    for (const u32 variable : results) {
      if (futures.at(variable) == kNowhere) residents_.erase(variable);
    }
  }

  // A loop starts with what it needs first. What only passes through stays if the loop leaves registers to spare.
  Residents residents_for_loop(u32 loop) {
    const u32 header = shape_.loops.all[loop].header;
    const auto distance = [&](u32 variable) { return next_uses_.from_start(header, variable); };
    const auto passes_through = [&](u32 variable) { return distance(variable) >= NextUses::kBeyondLoop; };
    Indices live = liveness_.in[header];
    std::erase_if(live, [&](u32 variable) { return !is_vector_[variable]; });
    std::ranges::stable_sort(live, {}, distance);
    s64 spare = s64{registers_} - loop_pressures_[loop] + std::ranges::count_if(live, passes_through);
    const bool is_crowded = spare < 0;
    Residents chosen;
    for (const u32 variable : live) {
      const auto now = residents_.find(variable);
      if (chosen.size() == registers_) break;
      if (passes_through(variable) && (now == residents_.end() || spare-- <= 0)) continue;
      const bool changes =
          std::ranges::any_of(written_in_[variable], [&](u32 block) { return shape_.loops.contains(loop, block); });
      const bool is_stored = !changes && (is_crowded || now == residents_.end() || now->second.is_stored);
      chosen[variable] = {.name = function_.new_register(), .is_stored = is_stored};
    }
    return chosen;
  }

  void decide_entry(u32 block) {
    const u32 loop = shape_.loops.innermost[block];
    pending_.insert(block);
    if (loop != kNowhere && shape_.loops.all[loop].header == block) {
      entries_[block] = residents_for_loop(loop);
      return;
    }
    Residents& entry = entries_[block].emplace(residents_);
    std::erase_if(entry, [&](const auto& resident) { return !liveness_.is_live_in(block, resident.first); });
    if (shape_.graph.predecessors[block].size() == 1) return;
    for (auto& [variable, resident] : entry) resident.is_stored &= written_in_[variable].size() == 1;
  }

  // Adds the stores and loads that lead from the present state to that at the start of `block`.
  void conform_to(u32 block) {
    const Residents& wanted = *entries_[block];
    Indices variables;
    for (auto& [variable, resident] : residents_) {
      const auto there = wanted.find(variable);
      const bool must_store = there == wanted.end() ? liveness_.is_live_in(block, variable) : there->second.is_stored;
      if (must_store) transfer(Kind::Store, variable);
      resident.next_use = 1 + must_store;
    }
    for (const auto& [variable, resident] : wanted) variables.push_back(variable);
    reload(variables, 0);
    for (const auto& [variable, resident] : wanted) {
      const u32 ours = shared_name(residents_.at(variable).name.index), theirs = shared_name(resident.name.index);
      if (ours != theirs) same_as_[ours] = theirs;
    }
  }

  // Makes the state agree on the way to `next`, in a block of its own if that takes any code.
  void leave_for(u32 block, u32 next) {
    const Residents before = residents_;
    if (!entries_[next]) decide_entry(next);
    conform_to(next);
    residents_ = before;
    if (code_.empty()) return;
    BasicBlock& from = function_.blocks[block];
    BasicBlock between{.label = function_.label_count++, .code = std::exchange(code_, {})};
    const u32 label = function_.blocks[next].label;
    if (terminator(from) && from.code.back().kind == Kind::Branch) {
      std::ranges::replace(from.code.back().targets, label, between.label);
    }
    if (next == block + 1 && falls_through(from)) {
      followers_[block] = std::move(between);
      return;
    }
    between.code.push_back(caused_by(from.code.back(), make_jump(label)));
    detours_.push_back(std::move(between));
  }

  void rewrite(u32 block) {
    const std::vector<Futures> futures = look_ahead(block);
    residents_ = *entries_[block];
    for (auto& [variable, resident] : residents_) resident.next_use = next_uses_.from_start(block, variable);
    const Instruction* last = terminator(function_.blocks[block]);
    const u32 target = is_jump(last) ? shape_.graph.block_of_label[last->targets[0]] : kNowhere;
    // The way round a loop is the usual one, so it gets no jump more.
    const bool conforms_first = target != kNowhere && entries_[target] && (target <= block || !last->is_guarded());
    Code& code = function_.blocks[block].code;
    for (u32 at = 0; at < code.size(); ++at) {
      if (conforms_first && at + 1 == code.size()) conform_to(target);
      place(std::move(code[at]), at, futures[at]);
    }
    code = std::exchange(code_, {});
    for (const u32 next : shape_.graph.successors[block]) leave_for(block, next);
  }

  void lay_out() {
    std::vector<BasicBlock> blocks;
    for (u32 block = 0; block < followers_.size(); ++block) {
      blocks.push_back(std::move(function_.blocks[block]));
      if (followers_[block]) blocks.push_back(std::move(*followers_[block]));
    }
    std::ranges::move(detours_, std::back_inserter(blocks));
    function_.blocks = std::move(blocks);
  }

  Context& context_;
  Function& function_;
  const u32 registers_, kept_across_calls_;
  const Shape shape_;
  const Liveness liveness_;
  const NextUses next_uses_;
  SpillSlots slots_;
  const std::vector<bool> is_vector_;
  std::vector<Indices> written_in_;  // by variable, the block of each write
  Indices loop_pressures_;
  std::vector<std::optional<Residents>> entries_;
  std::set<u32> pending_;
  std::vector<std::optional<BasicBlock>> followers_;  // by block, what comes between it and the next
  std::vector<BasicBlock> detours_;
  std::unordered_map<u32, u32> same_as_;
  Residents residents_;
  Code code_;
  u32 origin_ = 0;
};

}  // namespace

void spill(Context& context, u32 registers, u32 kept_across_calls) {
  Spiller(context, registers, kept_across_calls).run();
}

}  // namespace warpline::isa::lower
