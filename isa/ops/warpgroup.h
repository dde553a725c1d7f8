// What a timed executor and its observers need to know of a wgmma. Its N is `free_width`.
#pragma once

#include "isa/instruction.h"

namespace warpline::isa {

bool has_a_in_registers(const Instruction& in);
// The shared addresses of the 16-byte chunks that this warp's part of the product reads.
std::vector<u32> operand_chunks(const Instruction& in, const Warp& warp);

}  // namespace warpline::isa
