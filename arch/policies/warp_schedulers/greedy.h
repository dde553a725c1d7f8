// Stays with one wave while it can, then takes the oldest. The schedulers that throttle build on it.
#pragma once

#include "arch/policies/warp_scheduler.h"

namespace warpline::arch {

class GreedyThenOldest : public WarpScheduler {
 public:
  explicit GreedyThenOldest(const Context&) {}

  u32 pick(WaveMask ready, WaveMask) override {
    if (!(ready & greedy_)) greedy_ = wave_bit(oldest(ready));
    return std::countr_zero(greedy_);
  }
  void started(u32 slot) override { birth_[slot] = ++serial_; }
  void yielded(u32 slot) override {
    birth_[slot] = ++serial_;
    greedy_ = 0;
  }

 protected:
  // `waves` is not empty.
  u32 oldest(WaveMask waves) const {
    u32 best = std::countr_zero(waves);
    for (const u32 slot : Bits(waves & (waves - 1))) best = birth_[slot] < birth_[best] ? slot : best;
    return best;
  }
  void make_oldest(u32 slot) { birth_[slot] = -++serial_; }

 private:
  WaveMask greedy_ = 0;
  s64 serial_ = 0;
  std::array<s64, 64> birth_{};
};

}  // namespace warpline::arch
