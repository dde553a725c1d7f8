// When each component of a partition is to be woken. The next cycles are a wheel of masks; later ones are seldom asked
// for.
#pragma once

#include <algorithm>
#include <memory_resource>
#include <utility>
#include <vector>

#include "arch/engine/cycle.h"

namespace warpline::arch {

class Clocked {
 public:
  // It is woken once, at the earliest cycle it asked for: `tick` must ask again for anything later.
  virtual void tick() {}
  // It is likely to tick soon.
  virtual void host_prefetch_tick() {}

 protected:
  ~Clocked() = default;

 private:
  friend class EventWheel;
  static constexpr Cycle kUnlisted = kNever - 1;

  Cycle alarm_ = kUnlisted;
  u64 bit_ = 0;
  u32 row_ = 0;  // where its wheel starts
};

class EventWheel {
 public:
  explicit EventWheel(std::pmr::memory_resource& memory) : objects_(&memory), distant_(&memory) {}

  Cycle next() const { return next_; }

  [[gnu::always_inline]] void set(Clocked& object, Cycle at, Cycle now) {
    if (object.alarm_ == kNever && at - now < kSlots) [[likely]] {
      put_on_wheel(object, at);
    } else if (at < object.alarm_ || object.alarm_ == Clocked::kUnlisted) {
      reset(object, at, now);
    }
  }

  void host_prefetch_ticks(Cycle before) const {
    if (next_ >= before) return;
    for (Clocked* object : objects_) {
      if (object->alarm_ < before) object->host_prefetch_tick();
    }
  }

  // Ticks those that are due at `next`, in the order in which they first asked for an alarm. One that they wake has its
  // turn after them all.
  template <class Hook>
  [[gnu::always_inline]] void tick_due(Hook before_each) {
    const Cycle now = next_;
    if (now == first_distant_) [[unlikely]] {
      bring_near(now);
    }
    const u32 slot = now % kSlots;
    const u64 first = std::exchange(wheel_[slot], 0);
    const u64 later = has_second_wheel_ ? std::exchange(wheel_[kSlots + slot], 0) : 0;
    filled_ &= ~(u64{1} << slot);
    next_ =
        std::min(filled_ ? now + std::countr_zero(std::rotr(filled_, static_cast<int>(slot))) : kNever, first_distant_);
    tick(0, first, before_each);
    tick(64, later, before_each);
  }

 private:
  static constexpr u32 kSlots = 64;

  void put_on_wheel(Clocked& object, Cycle at) {
    object.alarm_ = at;
    wheel_[object.row_ + at % kSlots] |= object.bit_;
    filled_ |= u64{1} << at % kSlots;
    next_ = std::min(next_, at);
  }
  template <class Hook>
  void tick(size_t first, u64 due, Hook before_each) {
    for (const u32 index : Bits(due)) {
      before_each();
      Clocked& object = *objects_[first + index];
      object.alarm_ = kNever;
      object.tick();
    }
  }
  void reset(Clocked& object, Cycle at, Cycle now);
  void bring_near(Cycle now);

  Cycle next_ = kNever, first_distant_ = kNever;
  u64 filled_ = 0;  // slots of either wheel
  bool has_second_wheel_ = false;
  std::pmr::vector<Clocked*> objects_, distant_;
  std::array<u64, size_t{2} * kSlots> wheel_{};  // for up to 128 objects
};

}  // namespace warpline::arch
