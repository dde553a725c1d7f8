#include "arch/engine/event_wheel.h"

#include <stdexcept>

namespace warpline::arch {

// For an object that is new, or has an alarm already, or wants one beyond the wheel.
[[gnu::noinline]] void EventWheel::reset(Clocked& object, Cycle at, Cycle now) {
  if (object.alarm_ == Clocked::kUnlisted) {
    if (objects_.size() == 2 * kSlots) throw std::logic_error("a partition has too many clocked objects");
    object.alarm_ = kNever;
    object.bit_ = u64{1} << objects_.size() % 64;
    object.row_ = objects_.size() / 64 * kSlots;
    has_second_wheel_ = object.row_;
    objects_.push_back(&object);
  }
  at = std::max(at, now);
  const Cycle old = object.alarm_;
  if (at >= old) return;
  object.alarm_ = at;
  if (const u32 slot = old % kSlots; old != kNever && (wheel_[object.row_ + slot] & object.bit_)) {
    wheel_[object.row_ + slot] ^= object.bit_;
    if (!(wheel_[slot] | wheel_[kSlots + slot])) filled_ ^= u64{1} << slot;
  } else if (old != kNever) {
    return bring_near(now);
  }
  if (at - now < kSlots) return put_on_wheel(object, at);
  distant_.push_back(&object);
  first_distant_ = std::min(first_distant_, at);
  next_ = std::min(next_, at);
}

[[gnu::noinline]] void EventWheel::bring_near(Cycle now) {
  first_distant_ = kNever;
  std::erase_if(distant_, [&](Clocked* object) {
    const bool is_near = object->alarm_ - now < kSlots;
    if (is_near) put_on_wheel(*object, object->alarm_);
    if (!is_near) first_distant_ = std::min(first_distant_, object->alarm_);
    return is_near;
  });
  next_ = std::min(next_, first_distant_);
}

}  // namespace warpline::arch
