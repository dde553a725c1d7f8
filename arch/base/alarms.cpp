#include "arch/base/alarms.h"

namespace warpline::arch {

// For a sleeper that is new, or has an alarm already, or wants one beyond the wheel.
[[gnu::noinline]] void Alarms::reset(Sleeper& sleeper, Cycle at, Cycle now) {
  if (sleeper.alarm_ == Sleeper::kUnlisted) {
    sleeper.alarm_ = kNever;
    sleeper.bit_ = u64{1} << sleepers_.size() % 64;
    sleeper.row_ = sleepers_.size() / 64 * kSlots;
    has_second_wheel_ = sleeper.row_;
    sleepers_.push_back(&sleeper);
  }
  at = std::max(at, now);
  const Cycle old = sleeper.alarm_;
  if (at >= old) return;
  sleeper.alarm_ = at;
  if (const u32 slot = old % kSlots; old != kNever && (wheel_[sleeper.row_ + slot] & sleeper.bit_)) {
    wheel_[sleeper.row_ + slot] ^= sleeper.bit_;
    if (!(wheel_[slot] | wheel_[kSlots + slot])) filled_ ^= u64{1} << slot;
  } else if (old != kNever) {
    return bring_near(now);
  }
  if (at - now < kSlots) return put_on_wheel(sleeper, at);
  distant_.push_back(&sleeper);
  first_distant_ = std::min(first_distant_, at);
  next_ = std::min(next_, at);
}

[[gnu::noinline]] void Alarms::bring_near(Cycle now) {
  first_distant_ = kNever;
  std::erase_if(distant_, [&](Sleeper* sleeper) {
    const bool is_near = sleeper->alarm_ - now < kSlots;
    if (is_near) put_on_wheel(*sleeper, sleeper->alarm_);
    if (!is_near) first_distant_ = std::min(first_distant_, sleeper->alarm_);
    return is_near;
  });
  next_ = std::min(next_, first_distant_);
}

}  // namespace warpline::arch
