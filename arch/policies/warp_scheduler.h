// Which of its ready waves a scheduler issues from.
#pragma once

#include "arch/config.h"
#include "arch/policies/registry.h"

namespace warpline::arch {

// One bit for each of a scheduler's slots.
using WaveMask = u64;
constexpr WaveMask wave_bit(u32 slot) { return WaveMask{1} << slot; }

class WarpScheduler {
 public:
  using Context = CoreConfig;
  static constexpr u32 kNone = ~0U;
  static Registry<WarpScheduler>::Table built_in();

  virtual ~WarpScheduler() = default;

  // Returns one of `ready`, which is not empty and which then issues; or kNone to issue nothing in this cycle.
  // `running` adds the waves that will soon be ready: those that wait for no load, barrier or fence.
  virtual u32 pick(WaveMask ready, WaveMask running) = 0;
  virtual void started(u32 /*slot*/) {}
  // The wave is spinning on something that another wave may have to do, so the others must get a turn.
  virtual void yielded(u32 /*slot*/) {}
};

}  // namespace warpline::arch
