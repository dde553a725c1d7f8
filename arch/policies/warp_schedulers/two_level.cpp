// Round robin within a small active set, which a wave leaves when it begins a long wait.
#include "arch/policies/warp_scheduler.h"

namespace warpline::arch {
namespace {

class TwoLevel : public WarpScheduler {
 public:
  explicit TwoLevel(const Context& core) : size_(static_cast<int>(core.active_waves)) {}

  u32 pick(WaveMask ready, WaveMask running) override {
    active_ &= running;
    while (std::popcount(active_) < size_ && (ready & ~active_)) {
      admitted_ = next_wave(ready & ~active_, admitted_);
      active_ |= wave_bit(admitted_);
    }
    return ready & active_ ? last_ = next_wave(ready & active_, last_) : kNone;
  }
  void yielded(u32 slot) override { active_ &= ~wave_bit(slot); }

 private:
  int size_;
  WaveMask active_ = 0;
  u32 admitted_ = 63, last_ = 63;
};

const Registration<WarpScheduler, TwoLevel> kTwoLevel("two_level");

}  // namespace
}  // namespace warpline::arch
