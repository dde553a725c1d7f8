// Instructions that decide which lanes run next: branches, calls, barriers and warp-wide exchanges.
#pragma once

#include "isa/exec/warp.h"

namespace warpline::isa {

enum class Step : u8 {
  Done,
  Waiting,  // for other lanes: the warp will come to this instruction again
  Yielded,  // done, and the warp seems to be waiting for another thread
};

// For the kinds from Collective to Trap. `lanes` are those that passed the guard.
Step step_control(const Instruction& in, Warp& warp, LaneMask lanes);

// Whether the active lanes must first wait for the rest of the warp. If so, call `wait_for_warp` in the instruction's
// place: the warp will come to it again.
inline bool lacks_lanes(const Instruction& in, const Warp& warp) {
  return in.needs_whole_warp() && warp.flow.active() != warp.flow.alive() && warp.lanes_for(in);
}
void wait_for_warp(Warp& warp);

}  // namespace warpline::isa
