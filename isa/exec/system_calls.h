// printf and assert, which a kernel calls and the host carries out.
#pragma once

#include "isa/exec/warp.h"

namespace warpline::isa {

// Reads the newest value of one byte that has been checked to exist, as `lane` of the calling warp would see it.
using PeekByte = std::function<u8(u32 lane, Space space, u64 address)>;

void run_system_call(const Instruction& in, Warp& warp, LaneMask lanes, const PeekByte& peek);

}  // namespace warpline::isa
