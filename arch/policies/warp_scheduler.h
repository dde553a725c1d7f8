// Which of its ready waves a scheduler issues from.
#pragma once

#include <optional>

#include "arch/policies/registry.h"
#include "arch/request.h"
#include "isa/exec/warp.h"

namespace warpline::arch {

// One bit for each of a scheduler's slots.
using WaveMask = u64;
constexpr WaveMask wave_bit(u32 slot) { return WaveMask{1} << slot; }

// The first of `waves` after `slot`, going round.
inline u32 next_wave(WaveMask waves, u32 slot) {
  const WaveMask later = waves & ~low_bits(slot + 1);
  return std::countr_zero(later ? later : waves);
}

// What a policy can ask about the waves in its scheduler's slots.
class Waves {
 public:
  // Of a wave that is running.
  virtual const isa::Instruction& next_instruction(u32 slot) const = 0;
  // The wave's first warp, which knows its block and its PC.
  virtual const isa::Warp& warp(u32 slot) const = 0;
  // None if the request is not from a wave of this scheduler.
  virtual std::optional<u32> slot_of(const Request& request) const = 0;

 protected:
  ~Waves() = default;
};

class WarpScheduler {
 public:
  using Context = CoreConfig;
  static constexpr u32 kNone = ~0U;

  virtual ~WarpScheduler() = default;

  // Returns one of `ready`, which is not empty and which then issues; or kNone to throttle: to issue nothing in this
  // cycle. `running` adds the waves that will soon be ready: those that wait for no load, barrier or fence.
  virtual u32 pick(WaveMask ready, WaveMask running) = 0;
  virtual void started(u32 /*slot*/) {}
  // The wave is spinning on something that another wave may have to do, so the others must get a turn.
  virtual void yielded(u32 /*slot*/) {}
  virtual void ended(u32 /*slot*/) {}
  // It waits for other waves, so they must get a turn. When it may go on, it is among the `running` again.
  virtual void reached_barrier(u32 /*slot*/) {}
  // One of its loads has to wait for something beyond the first-level cache.
  virtual void missed(u32 /*slot*/) {}

  // From the first call on.
  const Waves& waves() const { return *waves_; }
  void attach(const Waves& waves) { waves_ = &waves; }

 private:
  const Waves* waves_ = nullptr;
};

}  // namespace warpline::arch
