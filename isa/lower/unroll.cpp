// Unrolls counted loops of one block. If the number of turns is known, they are laid out in full or many at a time.
// Otherwise they are taken four at a time, then two, then singly by the loop itself.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "isa/exec/warp.h"
#include "isa/lower/counted_loops.h"
#include "isa/lower/expand.h"
#include "isa/lower/liveness.h"

namespace warpline::isa::lower {
namespace {

// A loop as ptxas weighs it. This and the limits below were found by trying it on loops of each kind and size.
struct Weight {
  void add(const Code& code) {
    for (const Instruction& in : code) {
      if (in.kind == Kind::Load && in.space == Space::Shared) {
        ++shared_loads;
      } else if (in.is_access()) {
        size += 2;
        has_loads |= in.kind == Kind::Load && in.space != Space::Constant;
      } else if (in.is("div") || in.is("rem") || recipe_for(in).find('B') != std::string_view::npos) {
        size += std::ranges::count(recipe_for(in), ' ') + 1;
      } else {
        size += !(in.is("mul") && in.has("wide")) && !in.is("mov");
      }
    }
  }

  // With an unknown number of turns. Longer loops qualify if they have loads to overlap.
  bool is_worth_stages() const {
    constexpr u64 kLargest = 21, kLargestWithSharedLoads = 36, kLargestWithLoads = 50, kPerSharedLoad = 3;
    return size <= (has_loads ? kLargestWithLoads
                              : std::min(kLargest + kPerSharedLoad * shared_loads, kLargestWithSharedLoads));
  }

  // Of a known number. The shorter a loop, the more of it is its own counting, and the longer the code may grow.
  u64 turns_at_once(u64 turns) const {
    constexpr u64 kCounting = 2, kLongestInFull = 400, kLargestSquare = 25'000, kLargest = 75, kLongestBody = 320;
    const u64 work = std::max(size + shared_loads, kCounting + 1) - kCounting;
    if (turns <= kLongestInFull / work || turns <= std::min(kLargestSquare / (work * work), kLongestInFull))
      return turns;
    return work <= kLargest ? std::min(turns / 2, kLongestBody / work) : 1;
  }

  u64 size = 0, shared_loads = 0;
  bool has_loads = false;
};

bool can_unroll(const BasicBlock& block) {
  const Instruction* last = terminator(block);
  if (!is_jump(last) || !last->is_guarded() || last->targets[0] != block.label || last->ptx_count_if_taken)
    return false;
  return block.may_unroll && std::ranges::none_of(block.code, [](const Instruction& in) {
           return in.is_ordered || in.kind == Kind::Sleep || in.kind == Kind::System;
         });
}

// Turns that are certain to be followed by another, or not to be.
void append_turns(Code& to, const Code& loop, u64 turns) {
  for (u64 turn = 0; turn < turns; ++turn) {
    to.insert(to.end(), loop.begin(), loop.end());
    retire(to.back());
  }
}

// The odd turns come first, in a block of their own.
void unroll_known(Function& function, std::vector<BasicBlock>& blocks, BasicBlock& loop, u64 turns, u64 at_once) {
  const Code turn = std::exchange(loop.code, {});
  blocks.push_back({.label = std::exchange(loop.label, function.label_count++)});
  append_turns(blocks.back().code, turn, turns % at_once);
  append_turns(loop.code, turn, at_once);
  if (at_once == turns) return;
  loop.code.back() = turn.back();
  loop.code.back().targets[0] = loop.label;
}

// Picks the lane with the farthest to go from the first source up to the second. Their low words tell.
void pick_longest(const Instruction& in, Warp& warp, LaneMask lanes) {
  const auto distance = [&](u32 lane) {
    const u32 from = warp.row(in.src[0])[lane], to = warp.row(in.src[1])[lane];
    if (is_untyped(in.type)) return s64{to - from - 1};
    if (bits_of(in.type) == 64) return s64{s32(to - from)};
    return is_signed(in.type) ? s64{s32(to)} - s32(from) : s64{to} - from;
  };
  u32 longest = std::countr_zero(lanes);
  for (const u32 lane : Bits(lanes)) longest = distance(lane) > distance(longest) ? lane : longest;
  warp.set_predicate(in.dst[0], kLaneBit[longest], lanes);
}

class Unroller {
 public:
  Unroller(Context& context, std::vector<BasicBlock>& blocks, BasicBlock& loop, const Count& count)
      : context_(context), function_(context.function), blocks_(blocks), loop_(loop), count_(count) {}

  void run(u32 exit_label) {
    const Operand goes_on = loop_.code.back().guard;
    blocks_.push_back({.label = std::exchange(loop_.label, function_.label_count++)});
    loop_.code.back().targets[0] = loop_.label;
    begin_lives();
    add(make_copy(plain(goes_on), goes_on.negated ? Operand::never() : Operand::always()));
    if (!loop_.code.back().has("uni")) count_longest_lanes();
    add_stage(4);
    add_stage(2);
    add(make_jump(exit_label, !goes_on));
    mark_last_turn(loop_.code.back());
  }

 private:
  void add(Instruction in) { blocks_.back().code.push_back(caused_by(loop_.code.back(), std::move(in))); }

  Operands literal(u64 value) const {
    Operands words{context_.literal(value), context_.literal(value >> 32)};
    words.resize(count_.counter.size());
    return words;
  }

  Operands compute(std::string_view operation, Operands a, const Operands& b) {
    const bool compares = operation.starts_with("setp");
    Operands result(compares ? 1 : a.size());
    for (Operand& word : result) word = compares ? function_.new_predicate() : function_.new_register();
    a.insert(a.end(), b.begin(), b.end());
    if (compares) a.push_back(Operand::always());
    add(make(fmt::format("{}.{}", operation, name_of(count_.type)), result, std::move(a)));
    return result;
  }

  // No lane skips every stage, but the flow graph has such a path, along which the loop's results must not seem live.
  void begin_lives() {
    std::unordered_set<u32> seen;
    for (const Instruction& in : loop_.code) {
      for_each_needed(in, [&](Operand use) { seen.insert(use.index); });
      for (const Operand result : in.dst) {
        if (seen.insert(result.index).second) add(make_step("undef", Unit::Integer, {result}));
      }
    }
  }

  // The warp as written takes as many turns as its longest lane, whatever stages the others go through.
  void count_longest_lanes() {
    const Operand longest = function_.new_predicate();
    const bool rises = count_.step > 0;
    Instruction pick =
        make_step("longest", Unit::Integer, {longest},
                  {(rises ? count_.counter : count_.bound)[0], (rises ? count_.bound : count_.counter)[0]});
    pick.execute = pick_longest;
    pick.type = count_.wraps ? Type::B32 : count_.type;
    pick.is_ordered = true;
    add(std::move(pick));
    Instruction tally = caused_by(loop_.code.back(), make_step("nop", Unit::Integer));
    tally.guard = longest;
    for (Instruction& in : loop_.code) tally.ptx_count_if_taken += std::exchange(in.ptx_count, 0);
    loop_.code.insert(loop_.code.end() - 1, tally);
  }

  // While the counter is short of this, `turns` more turns are certain.
  Operands limit_for(s32 turns) {
    const s64 margin = (turns - 1) * count_.step;
    const u64 lowest = u64{is_signed(count_.type)} << (bits_of(count_.type) - 1);
    const u64 extreme = count_.step > 0 ? lowest : lowest - 1;
    return compute("add", compute(count_.step > 0 ? "max" : "min", count_.bound, literal(extreme + margin)),
                   literal(-margin));
  }

  void add_stage(s32 turns) {
    const Operands limit = limit_for(turns);
    const auto has_room = [&] {
      return compute(count_.step > 0 ? "setp.lt.and" : "setp.gt.and", count_.counter, limit)[0];
    };
    const u32 body = function_.label_count++, after = function_.label_count++;
    add(make_jump(after, !has_room()));
    blocks_.push_back({.label = body});
    for (s32 turn = 0; turn < turns; ++turn) {
      Code& code = blocks_.back().code;
      append_turns(code, loop_.code, 1);
      if (Instruction& tally = code.end()[-2]; tally.is("nop")) {
        tally.ptx_count_if_taken *= turn == 0 ? turns : 0;
        retire(tally);
      }
    }
    if (turns > 2) {
      add(make_jump(body, has_room()));
      blocks_.push_back({.label = function_.label_count++});
      add(loop_.code[count_.test]);
      blocks_.back().code.back().ptx_count = 0;
    }
    blocks_.push_back({.label = after});
  }

  Context& context_;
  Function& function_;
  std::vector<BasicBlock>& blocks_;
  BasicBlock& loop_;
  const Count count_;
};

// Guards take the place of the branches in a loop that is short enough, so that it may become one block.
void flatten_short_loops(Function& function) {
  const Loops loops = Shape(function).loops;
  std::vector<Weight> weights(loops.all.size());
  std::vector<bool> is_excluded(weights.size()), among(loops.innermost.size());
  for (u32 block = 0; block < among.size(); ++block) {
    const u32 loop = loops.innermost[block];
    if (loop == kNowhere) continue;
    weights[loop].add(function.blocks[block].code);
    if (!function.blocks[block].may_unroll) is_excluded[loop] = true;
    if (loops.all[loop].parent != kNowhere) is_excluded[loops.all[loop].parent] = true;
  }
  for (u32 block = 0; block < among.size(); ++block) {
    const u32 loop = loops.innermost[block];
    among[block] = loop != kNowhere && !is_excluded[loop] && weights[loop].is_worth_stages();
  }
  predicate_branches(function, among);
}

}  // namespace

void unroll_loops(Context& context) {
  flatten_short_loops(context.function);
  // Known numbers of turns can multiply code by hundreds, which a generated kernel of many loops could not bear.
  constexpr u64 kMostAdded = 20'000;
  const FlowGraph graph(context.function);
  std::vector<BasicBlock>& old = context.function.blocks;
  std::vector<BasicBlock> blocks;
  u64 added = 0;
  for (u32 index = 0; index < old.size(); ++index) {
    BasicBlock& block = old[index];
    if (const std::optional<Count> count = can_unroll(block) ? find_count(context, block.code) : std::nullopt) {
      Weight weight;
      weight.add(block.code);
      const bool has_one_entry = graph.predecessors[index] == Indices{index - 1, index};
      const auto turns =
          has_one_entry && added < kMostAdded ? find_turns(context, *count, blocks.back().code) : std::nullopt;
      if (turns) {
        unroll_known(context.function, blocks, block, *turns, weight.turns_at_once(*turns));
        added += block.code.size();
      } else if (weight.is_worth_stages()) {
        Unroller(context, blocks, block, *count).run(old[index + 1].label);
      }
    }
    blocks.push_back(std::move(block));
  }
  old = std::move(blocks);
  simplify_branches(context.function);
}

}  // namespace warpline::isa::lower
