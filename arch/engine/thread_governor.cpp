#include "arch/engine/thread_governor.h"

#include <algorithm>

namespace warpline::arch {

// Each time that more threads fail, the next try comes later.
void ThreadGovernor::note(Seconds elapsed, Seconds running) {
  constexpr double kLeastShare = 0.75;
  constexpr u32 kMostPeriods = 256;
  elapsed_ += elapsed;
  running_ += running;
  if (elapsed_ < kPeriod) return;
  const bool is_crowded = running_ < kLeastShare * elapsed_;
  elapsed_ = running_ = {};
  if (is_crowded) {
    if (count_ > 1) periods_before_more_ = std::min(kMostPeriods, 2 * periods_before_more_);
    count_ = divide_up(count_, 2);
    calm_periods_ = 0;
  } else if (++calm_periods_ >= periods_before_more_) {
    if (count_ == most_) periods_before_more_ = std::max(2U, periods_before_more_ / 2);
    count_ = std::min(most_, 2 * count_);
    calm_periods_ = 0;
  }
}

}  // namespace warpline::arch
