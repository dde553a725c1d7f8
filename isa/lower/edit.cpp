#include "isa/lower/edit.h"

#include <utility>

namespace warpline::isa::lower {

Instruction make_step(std::string_view name, Unit unit, Operands dst, Operands src) {
  return {.execute = [](const Instruction&, Warp&, LaneMask) {},
          .dst = std::move(dst),
          .src = std::move(src),
          .unit = unit,
          .name = name};
}

Instruction make_copy(Operand to, Operand from) {
  return make(to.is_predicate() ? "mov.pred" : "mov.b32", {to}, {from});
}

Instruction make_jump(u32 label, Operand guard) {
  return {.guard = guard, .kind = Kind::Branch, .unit = Unit::Control, .name = "bra", .targets = {label}};
}

Instruction make_spill(Kind kind, const Operands& words, u32 offset, ConstantPool& constants) {
  const Operand zero = constants.literal(0);
  const std::string opcode =
      std::string(kind == Kind::Load ? "ld" : "st") + (words.size() == 2 ? ".local.b64" : ".local.b32");
  Instruction in = make(opcode, {}, {zero, zero});
  Operands& moved = kind == Kind::Load ? in.dst : in.src;
  moved.insert(moved.end(), words.begin(), words.end());
  in.immediate = offset;
  in.in_frame = in.is_spill = true;
  return in;
}

void replace(Instruction& in, Instruction with) {
  with.guard = in.guard;
  with.overwrites = in.overwrites;
  with.origin = in.origin;
  with.ptx_count = in.ptx_count;
  with.ptx_count_if_taken = in.ptx_count_if_taken;
  in = std::move(with);
}

void retire(Instruction& in) {
  replace(in, make_step("nop", Unit::Integer));
  if (in.ptx_count_if_taken == 0) in.guard = Operand::always();
}

void sweep(BasicBlock& block) {
  std::vector<Instruction>& code = block.code;
  size_t kept = 0;
  u32 count = 0;
  for (Instruction& in : code) {
    if (in.is("nop") && !in.is_guarded()) {
      count += in.ptx_count + in.ptx_count_if_taken;
      continue;
    }
    in.ptx_count += std::exchange(count, 0);
    if (&in != &code[kept]) code[kept] = std::move(in);
    ++kept;
  }
  if (count && kept == 0) {
    code[kept++].ptx_count = count;
    code[0].ptx_count_if_taken = 0;
  } else if (count) {
    code[kept - 1].ptx_count += count;
  }
  code.resize(kept);
}

}  // namespace warpline::isa::lower
