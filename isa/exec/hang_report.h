// Says who waits for what, when a launch cannot go on or is stopped.
#pragma once

#include <span>

#include "isa/exec/warp.h"

namespace warpline::isa {

// No warp of the block can run, and none ever will.
[[noreturn]] void report_deadlock(const Block& block);
// The `resident` blocks are stuck, as a HangDetector has found or because nothing is left to happen.
[[noreturn]] void report_hang(const Launch& launch, std::span<Block* const> resident, u64 blocks_finished);
// "kernel k, block (0,0,0), thread (1,0,0), file.ptx:12", for a warp that can run if there is one.
std::string describe_position(const Launch& launch, std::span<Block* const> resident);

}  // namespace warpline::isa
