// Unrolls counted loops of one block: turns are taken four at a time, then two, then singly by the loop itself.
#include <fmt/format.h>

#include <algorithm>

#include "isa/exec/warp.h"
#include "isa/lower/expand.h"
#include "isa/lower/liveness.h"
#include "isa/lower/values.h"

namespace warpline::isa::lower {
namespace {

constexpr s32 kLargestStep = 1 << 24;

// The loop goes on at least while `counter`, after `step` has been added to it, is short of `bound`.
struct Count {
  Operand counter, bound;
  s32 step;
  Type type;
  bool wraps;   // it ends only on reaching the bound exactly
  size_t test;  // the comparison's place
};

std::optional<Count> find_count(const Context& context, const Code& code) {
  const auto writes_to = [&](Operand variable) {
    std::vector<size_t> places;
    for (size_t at = 0; at < code.size(); ++at) {
      if (std::ranges::find(code[at].dst, plain(variable)) != code[at].dst.end()) places.push_back(at);
    }
    return places;
  };
  const Operand guard = code.back().guard;
  const std::vector<size_t> tests = writes_to(guard);
  if (tests.size() != 1) return std::nullopt;
  const Instruction& test = code[tests[0]];
  if (!is_integer_op(&test, "setp", 32) || !is_movable(test) || test.dst.size() != 1) return std::nullopt;
  if (!test.has("and") || test.src[2] != Operand::always()) return std::nullopt;

  const bool is_swapped = writes_to(test.src[0]).empty();
  const Operand counter = test.src[is_swapped], bound = test.src[!is_swapped];
  const std::vector<size_t> steps = writes_to(counter);
  if (steps.size() != 1 || steps[0] > tests[0] || !writes_to(bound).empty()) return std::nullopt;
  const Instruction& add = code[steps[0]];
  if (!is_integer_op(&add, "add", 32) || add.is_guarded() || add.src[0] != counter) return std::nullopt;
  const auto step = static_cast<s32>(context.value_of(add.src[1]).value_or(0));
  if (step == 0 || step > kLargestStep || step < -kLargestStep) return std::nullopt;

  const bool wants_less = (step > 0) != is_swapped;
  const bool is_true =
      test.has("ne") || (wants_less ? test.has("lt") || test.has("le") : test.has("gt") || test.has("ge"));
  const bool is_false =
      test.has("eq") || (wants_less ? test.has("gt") || test.has("ge") : test.has("lt") || test.has("le"));
  if (!(guard.negated ? is_false : is_true)) return std::nullopt;
  const bool wraps = test.has("eq") || test.has("ne");
  return Count{counter, bound, step, wraps ? Type::S32 : test.type, wraps, tests[0]};
}

// ptxas unrolls longer loops if they have loads to overlap. The sizes were found by trying it on loops of each kind.
bool is_worth_unrolling(const Code& code) {
  constexpr size_t kLargest = 21, kLargestWithSharedLoads = 36, kLargestWithLoads = 50, kPerSharedLoad = 3;
  size_t size = 0, shared_loads = 0;
  bool has_loads = false;
  for (const Instruction& in : code) {
    if (in.is_ordered || in.kind == Kind::Sleep || in.kind == Kind::System) return false;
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
  return size <=
         (has_loads ? kLargestWithLoads : std::min(kLargest + kPerSharedLoad * shared_loads, kLargestWithSharedLoads));
}

// Picks the lane with the farthest to go from the first source up to the second.
void pick_longest(const Instruction& in, Warp& warp, LaneMask lanes) {
  const auto distance = [&](u32 lane) {
    const u32 from = warp.row(in.src[0])[lane], to = warp.row(in.src[1])[lane];
    if (is_untyped(in.type)) return s64{to - from - 1};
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
  }

 private:
  void add(Instruction in) { blocks_.back().code.push_back(caused_by(loop_.code.back(), std::move(in))); }

  Operand compute(std::string_view operation, Operands sources) {
    const Operand result = operation.starts_with("setp") ? function_.new_predicate() : function_.new_register();
    add(make(fmt::format("{}.{}", operation, name_of(count_.type)), {result}, std::move(sources)));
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
    Instruction pick = make_step("longest", Unit::Integer, {longest},
                                 {rises ? count_.counter : count_.bound, rises ? count_.bound : count_.counter});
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
  Operand limit_for(s32 turns) {
    const s32 margin = (turns - 1) * count_.step;
    const u32 lowest = is_signed(count_.type) ? 1U << 31 : 0, extreme = count_.step > 0 ? lowest : lowest - 1;
    const Operand safe = compute(count_.step > 0 ? "max" : "min", {count_.bound, context_.literal(extreme + margin)});
    return compute("add", {safe, context_.literal(-margin)});
  }

  void add_stage(s32 turns) {
    const Operand limit = limit_for(turns);
    const auto has_room = [&] {
      return compute(count_.step > 0 ? "setp.lt.and" : "setp.gt.and", {count_.counter, limit, Operand::always()});
    };
    const u32 body = function_.label_count++, after = function_.label_count++;
    add(make_jump(after, !has_room()));
    blocks_.push_back({.label = body});
    for (s32 turn = 0; turn < turns; ++turn) {
      Code& code = blocks_.back().code;
      code.insert(code.end(), loop_.code.begin(), loop_.code.end());
      retire(code.back());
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

}  // namespace

void unroll_loops(Context& context) {
  std::vector<BasicBlock>& old = context.function.blocks;
  std::vector<BasicBlock> blocks;
  for (size_t index = 0; index < old.size(); ++index) {
    BasicBlock& block = old[index];
    const Instruction* last = terminator(block);
    const bool is_loop = is_jump(last) && last->is_guarded() && last->targets[0] == block.label;
    if (is_loop && block.may_unroll && last->ptx_count_if_taken == 0 && is_worth_unrolling(block.code)) {
      if (const auto count = find_count(context, block.code))
        Unroller(context, blocks, block, *count).run(old[index + 1].label);
    }
    blocks.push_back(std::move(block));
  }
  old = std::move(blocks);
  simplify_branches(context.function);
}

}  // namespace warpline::isa::lower
