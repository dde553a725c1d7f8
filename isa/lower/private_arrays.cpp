// Keeps a small local array in registers. An access then compares its address with that of every word, and moves the
// one that matches.
#include <fmt/format.h>

#include <algorithm>

#include "isa/exec/warp.h"
#include "isa/lower/values.h"

namespace warpline::isa::lower {
namespace {

constexpr u32 kMostWords = 14;

bool is_local_access(const Instruction& in) { return in.is_access() && in.space == Space::Local; }

// An index will do, but not a pointer that moves through the array: that is a variable with several writes.
bool allows_registers(const Context& context, const Instruction& in, const Indices& writes) {
  if (in.kind == Kind::Call || in.kind == Kind::System) return false;
  if (!is_local_access(in)) return !((in.reads() | in.writes()) & region::kLocal);
  if (!is_simple_access(in) || bits_of(in.type) < 32 || in.ptx_count_if_taken) return false;
  const std::optional<u32> base = context.value_of(in.src[0]);
  if (!base) return in.bytes == 4 && in.src[0].is_register() && writes[in.src[0].index] == 1;
  const u32 address = *base + in.immediate;
  return address % in.bytes == 0 && u64{address} + in.bytes <= context.function.frame_bytes;
}

// Hardware would let an index outside the array pass; here it is the fault that it is in memory.
void check_address(const Instruction& in, Warp& warp, LaneMask lanes) {
  for (const u32 lane : Bits(lanes)) {
    const u32 address = warp.row(in.src[0])[lane] + in.immediate;
    if (address % 4 == 0 && address < in.bytes) continue;
    warp.fault(in, lane,
               fmt::format("{} local access of 4 bytes at {:#x}, in {} bytes of local memory",
                           address % 4 ? "misaligned" : "out-of-bounds", address, in.bytes));
  }
}

void move_words(Context& context, const Instruction& in, const Operands& words, Code& code) {
  const auto add = [&](Instruction step, Operand guard) {
    step.guard = guard;
    code.push_back(caused_by(in, std::move(step)));
  };
  const auto move = [&](u32 element, Operand word, Operand guard) {
    add(in.kind == Kind::Load ? make_copy(in.dst[element], word) : make_copy(word, in.src[2 + element]), guard);
  };
  if (const std::optional<u32> base = context.value_of(in.src[0])) {
    const u32 first = u32(*base + in.immediate) / 4;
    for (u32 element = 0; element < in.bytes / 4U; ++element) move(element, words[first + element], in.guard);
    return;
  }
  Instruction check = make_step("check", Unit::Integer, {}, {in.src[0]});
  check.execute = check_address;
  check.effects.writes = region::kLocal;
  check.immediate = in.immediate;
  check.bytes = 4 * words.size();
  add(std::move(check), in.guard);
  Operands matches;
  for (u32 word = 0; word < words.size(); ++word) {
    matches.push_back(context.function.new_predicate());
    add(make("setp.eq.and.u32", {matches.back()}, {in.src[0], context.literal(4 * word - in.immediate), in.guard}),
        Operand::always());
  }
  if (in.kind == Kind::Load && in.kills_results()) add(make_step("undef", Unit::Integer, in.dst), Operand::always());
  for (u32 word = 0; word < words.size(); ++word) move(0, words[word], matches[word]);
}

}  // namespace

void promote_private_arrays(Context& context) {
  Function& function = context.function;
  const Indices writes = count_writes(function);
  bool can_promote = context.is_entry && function.frame_bytes > 0 && function.frame_bytes <= 4 * kMostWords;
  for_each_instruction(
      function, [&](const Instruction& in) { can_promote = can_promote && allows_registers(context, in, writes); });
  if (!can_promote) return;
  Operands words(std::exchange(function.frame_bytes, 0) / 4);
  for (Operand& word : words) word = function.new_register();
  for (BasicBlock& block : function.blocks) {
    for (Instruction& in : std::exchange(block.code, {})) {
      if (is_local_access(in)) {
        move_words(context, in, words, block.code);
        retire(in);
      }
      block.code.push_back(std::move(in));
    }
    sweep(block);
  }
}

}  // namespace warpline::isa::lower
