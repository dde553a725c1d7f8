// Builds instructions that were not in the PTX, for the passes that rewrite a program.
//
// Operands follow PTX's order, with these conventions. `type` and `source_type` are the first two types written.
//   narrow values  The bits above an 8- or 16-bit value are undefined, but ld and cvt extend theirs to 32 bits.
//   mov            Always one word (mov.b32) or one predicate (mov.pred). selp.b64 and the like stay whole.
//   setp           p [q] = a b c, always with .and, .or or .xor; an ordinary one is `.and true`. set and slct become
//                  setp and selp (d = a b p).
//   carry chains   add.cc, sub.cc, mad.cc, addc, subc, madc: d [carry, with .cc] = a b [c] carry_in
//   lop3           d = a b c, with the table in `immediate`
//   %tid.x ...     Named as in PTX, with the percent sign, on Unit::SpecialRegister; no sources.
//   frame          d = offset: the local address of a place in the running device function's frame
//   ld, st, atom   [d...] = low high [values...] [cache policy], with the offset in `immediate`. Outside the global
//                  and generic spaces `high` is 0. A kernel's own .local variables have plain addresses from 0.
//   cp.async       low high target size [cache policy]: the global address, the shared one, the bytes to read
//   tex, tld4      d0..d3 = handle_low handle_high x y, and more as sampling.h lists
//   collectives    shfl: d [p] = a b c members; vote: d = p members; match, redux: d [p] = a members
//   bar            [d] = number threads predicate (also for `barrier`); 0 threads means all
//   mma            d... = a... b... c... (also for wmma.mma). Kind::Compute, but it reads across lanes.
//   bra, brx.idx   `targets` are labels. A kernel's ret is Kind::Exit. A function's last block ends in a jump.
//   call           low high, the function's address; `targets` index Kernel::functions. Arguments are stored
//                  `beyond_frame` (and `in_frame`) just before, and results loaded from there just after; the callee's
//                  frame begins with them.
#pragma once

#include "isa/instruction.h"

namespace warpline::isa {

// `make("mad.wide.u32", {low, high}, {a, b, c_low, c_high})`, with the operands as the reader would lay them out.
Instruction make(std::string_view opcode, Operands dst, Operands src);

// Chooses the semantics again, after a pass has changed an instruction's modifiers or the signs of its operands.
void rebind(Instruction& in);

// Whether the instruction honours `negated` and `absolute` on its real sources.
bool takes_signed_operands(const Instruction& in);

}  // namespace warpline::isa
