// What instructions meant in the PTX of the first GPUs.
#pragma once

#include "isa/ops/table.h"
#include "isa/ptx/module.h"

namespace warpline::isa {

// As `decode`, with the modifiers that the module's version and target imply.
Decoded decode_for(const Module& module, std::string opcode);

}  // namespace warpline::isa
