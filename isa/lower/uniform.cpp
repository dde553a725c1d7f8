// Puts to use what is the same in every lane: uniform branches, loads, atomics and registers.
#include <algorithm>

#include "isa/exec/warp.h"
#include "isa/lower/divergence.h"
#include "isa/lower/values.h"

namespace warpline::isa::lower {
namespace {

bool has_uniform_form(const Instruction& in) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"keep", "phi", "undef", "add", "sub", "neg", "add3", "lea", "mul", "mad", "and",
                                       "or", "xor", "not", "lop3", "shl", "shr"});
  if (in.unit == Unit::SpecialRegister) return in.name.starts_with("%ctaid");
  const bool is_simple = !is_real(in.type) && !in.has("cc") && !in.has("sat") && !in.has("hi") && !in.is_guarded();
  return is_simple && std::ranges::find(kNames, in.name) != kNames.end() && in.dst[0].is_register();
}

bool has_uniform_address(const Instruction& in, const Divergence& divergence) {
  return in.space == Space::Global && divergence.is_uniform(in.src[0]) && divergence.is_uniform(in.src[1]);
}

void choose_uniform_registers(Context& context, const Divergence& divergence) {
  Function& function = context.function;
  std::vector<Indices> dependents = find_dependents(function);
  Indices pending;
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    for (const Instruction& in : function.blocks[block].code) {
      for (const Operand result : in.dst) {
        if (divergence.is_partial[block] || divergence.varies[result.index] || !has_uniform_form(in))
          pending.push_back(result.index);
        // Results stay together, as do a carrier and its value.
        dependents[in.dst[0].index].push_back(result.index);
        dependents[result.index].push_back(in.is("phi") ? in.src[0].index : in.dst[0].index);
      }
      if (in.is_access() && in.space != Space::Shared && in.space != Space::Constant && !in.is_uniform) {
        for_each_read(in, [&](Operand use) { pending.push_back(use.index); });
      }
    }
  }
  context.uniform.assign(function.variable_count, true);
  while (!pending.empty()) {
    const u32 variable = pending.back();
    pending.pop_back();
    if (!context.uniform[variable]) continue;
    context.uniform[variable] = false;
    pending.insert(pending.end(), dependents[variable].begin(), dependents[variable].end());
  }
  for_each_instruction(function, [&](Instruction& in) {
    if (!in.dst.empty() && context.is_uniform(in.dst[0]) && in.unit != Unit::SpecialRegister) in.unit = Unit::Uniform;
  });
}

// Gives every lane the sum of all, and the sum of those below it, and picks the last lane. Lanes that waited for each
// other may have met in different turns of a loop: if their addresses differ after all, each is picked for itself.
void add_up_lanes(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Row terms = warp.row(in.src[2]);
  bool is_alike = true;
  for (const u32 lane : Bits(lanes))
    is_alike &= warp.wide(in.src.data(), lane) == warp.wide(in.src.data(), std::countr_zero(lanes));
  u32 sum = 0;
  for (const u32 lane : Bits(lanes)) warp.row(in.dst[1])[lane] = std::exchange(sum, sum + terms[lane]);
  for (const u32 lane : Bits(lanes)) warp.row(in.dst[0])[lane] = is_alike ? sum : terms[lane];
  warp.set_predicate(in.dst[2], is_alike ? std::bit_floor(lanes) : lanes, lanes);
}

void share_old_value(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Row old = warp.row(in.src[0]);
  const LaneMask picked = warp.predicate(in.src[2]) & lanes;
  for (const u32 lane : Bits(lanes)) {
    warp.row(in.dst[0])[lane] = picked == lanes ? old[lane] : old[std::countr_zero(picked)] + warp.row(in.src[1])[lane];
  }
}

// When all lanes add to one word, one lane adds their sum. No branch lies between the steps, so the lanes stay the
// same.
void aggregate(Function& function, Instruction atomic, Code& code) {
  const Operand total = function.new_register(), below = function.new_register(), leader = function.new_predicate();
  const auto add_step = [&](std::string_view name, Semantics execute, Operands dst, Operands src) {
    code.push_back(caused_by(atomic, make_step(name, Unit::Transcendental, std::move(dst), std::move(src))));
    code.back().execute = execute;
    code.back().is_ordered = true;
  };
  add_step("warp_sum", add_up_lanes, {total, below, leader}, {atomic.src[0], atomic.src[1], atomic.src[2]});
  const Operands results = atomic.dst;
  for (Operand& result : atomic.dst) result = function.new_register();
  atomic.src[2] = total;
  atomic.guard = leader;
  atomic.overwrites = true;
  code.push_back(atomic);
  if (!results.empty()) add_step("warp_share", share_old_value, results, {atomic.dst[0], below, leader});
}

bool may_change_global_memory(const Instruction& in) {
  return in.kind == Kind::Call || in.is_strong() || (in.writes() & region::kGlobal);
}

// The scalar cache does not see stores, so it serves only what is declared read-only or that no store can precede.
void mark_uniform_loads(Context& context, const Divergence& divergence) {
  std::vector<BasicBlock>& blocks = context.function.blocks;
  const FlowGraph graph(context.function);
  std::vector<bool> follows_store(graph.size(), !context.is_entry);
  Indices pending;
  for (u32 block = 0; block < graph.size(); ++block) {
    if (std::ranges::any_of(blocks[block].code, may_change_global_memory)) pending.push_back(block);
  }
  for (size_t i = 0; i < pending.size(); ++i) {
    for (const u32 next : graph.successors[pending[i]]) {
      if (!follows_store[next]) pending.push_back(next);
      follows_store[next] = true;
    }
  }
  for (u32 block = 0; block < graph.size(); ++block) {
    bool may_be_stale = follows_store[block];
    for (Instruction& in : blocks[block].code) {
      may_be_stale |= may_change_global_memory(in);
      const bool may_be_cached = in.kind == Kind::Load && is_simple_access(in) && !in.polls();
      in.is_uniform = may_be_cached && has_uniform_address(in, divergence) && (in.has("nc") || !may_be_stale);
    }
  }
}

}  // namespace

void mark_uniform_branches(Context& context) {
  const Divergence divergence(context.function, context.is_entry);
  for_each_instruction(context.function, [&](Instruction& in) {
    if (is_jump(&in) && divergence.is_uniform(in.guard)) in.add("uni");
  });
}

void find_uniform_values(Context& context) {
  Function& function = context.function;
  const Divergence divergence(function, context.is_entry);
  if (context.target.uniform_loads) mark_uniform_loads(context, divergence);
  if (context.target.has_uniform_path && context.is_entry) choose_uniform_registers(context, divergence);
  for (BasicBlock& block : function.blocks) {
    for (Instruction& in : std::exchange(block.code, {})) {
      const bool is_sum = in.kind == Kind::Atomic && in.has("add") && is_integer(in.type) && in.bytes == 4;
      if (is_sum && !in.is_guarded() && has_uniform_address(in, divergence)) {
        aggregate(function, std::move(in), block.code);
      } else {
        block.code.push_back(std::move(in));
      }
    }
  }
}

// Brackets each region in which lanes may part with the two instructions that bring them together again.
void add_reconvergence(Function& function) {
  const Shape shape(function);
  const Indices meetings = post_dominators(shape.graph);
  std::vector<bool> is_done(meetings.size());
  for (u32 block = 0; block < meetings.size(); ++block) {
    const Instruction* branch = terminator(function.blocks[block]);
    const u32 meeting = meetings[block];
    if (shape.graph.successors[block].size() < 2 || branch->has("uni") || meeting == kNowhere || is_done[meeting])
      continue;
    is_done[meeting] = true;
    Code& there = function.blocks[meeting].code;
    if (there.size() == 1 && there[0].kind == Kind::Exit && !there[0].is_guarded()) continue;
    const Instruction open = caused_by(*branch, make_step("bssy", Unit::Control));
    there.insert(there.begin(), caused_by(open, make_step("bsync", Unit::Control)));
    u32 start = shape.dominators.parent[meeting];
    while (shape.loops.depth(start) > shape.loops.depth(meeting)) start = shape.dominators.parent[start];
    Code& code = function.blocks[start].code;
    code.insert(code.end() - std::min<size_t>(code.size(), 1), open);
  }
}

}  // namespace warpline::isa::lower
