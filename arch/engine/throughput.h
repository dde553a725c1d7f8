// A resource that serves one use after another. It answers when, so that nobody has to ask every cycle.
#pragma once

#include <algorithm>
#include <cmath>

#include "arch/engine/cycle.h"

namespace warpline::arch {

class Throughput {
 public:
  // Fractions of a cycle are kept, so other clocks and wide resources come out right on average.
  using Cost = u64;
  static constexpr Cost kOneCycle = 1024;
  static Cost cost_of(double cycles) { return std::llround(cycles * kOneCycle); }
  static constexpr Cycle whole_cycles(Cost cost) { return divide_up(cost, kOneCycle); }

  // The first cycle in which another use can begin.
  Cycle free_at() const { return next_ / kOneCycle; }
  // The end of the cycle in which the last use finishes.
  Cycle done_at() const { return whole_cycles(next_); }

  // Returns the cycle in which this use begins.
  Cycle reserve(Cycle earliest, Cost cost) {
    const u64 start = std::max(next_, earliest * kOneCycle);
    next_ = start + cost;
    return start / kOneCycle;
  }

 private:
  u64 next_ = 0;
};

}  // namespace warpline::arch
