// Chooses how many threads an engine uses. Its threads wait for each other many times a millisecond, so on a host that
// has other work, or that rations processor time, fewer are faster.
#pragma once

#include <chrono>

#include "isa/base/lanes.h"

namespace warpline::arch {

class ThreadGovernor {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit ThreadGovernor(u32 most) : most_(most), count_(most) {}

  u32 count() const { return count_; }
  // The engine has run for `elapsed`, and its own thread has had a processor for `running` of that.
  void note(Seconds elapsed, Seconds running);

  static constexpr Seconds kPeriod{0.02};  // between decisions

 private:
  u32 most_, count_;
  Seconds elapsed_{}, running_{};
  u32 calm_periods_ = 0, periods_before_more_ = 2;
};

}  // namespace warpline::arch
