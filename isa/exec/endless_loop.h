// Proves that a warp cannot leave its loop while memory stays as the warp has been reading it.
#pragma once

#include "isa/exec/watch.h"

namespace warpline::isa {

struct LoopVerdict {
  bool is_endless = false;
  bool reaches_barrier = false;          // with all of its lanes
  bool reaches_counted_barrier = false;  // one that does not wait for the whole block
};

// Propagates constants from the warp's own state, lane by lane, along every way that it could go. A counter or a clock
// is not constant, so the loop is endless only if no way out depends on one. What the warp could write is added to its
// watch. Lanes stop at the block's barriers unless `barriers_open`.
LoopVerdict examine_loop(const Warp& warp, bool barriers_open);

}  // namespace warpline::isa
