// Builds instructions that were not in the PTX, for the passes that rewrite a program.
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
