// When each part of an island is to be woken. The next cycles are a wheel of masks; later ones are seldom asked for.
#pragma once

#include <memory_resource>
#include <utility>

#include "arch/base/throughput.h"

namespace warpline::arch {

class Sleeper {
 public:
  // It is woken once, at the earliest cycle it asked for: `tick` must ask again for anything later.
  virtual void tick() {}
  // Its island has been out of the host's caches, and it is likely to tick soon. See Part::expect.
  virtual void expect_tick() {}

 protected:
  ~Sleeper() = default;

 private:
  friend class Alarms;
  static constexpr Cycle kUnlisted = kNever - 1;

  Cycle alarm_ = kUnlisted;
  u64 bit_ = 0;
  u32 row_ = 0;  // where its wheel starts
};

class Alarms {
 public:
  explicit Alarms(std::pmr::memory_resource& memory) : sleepers_(&memory), distant_(&memory) {}

  Cycle next() const { return next_; }

  [[gnu::always_inline]] void set(Sleeper& sleeper, Cycle at, Cycle now) {
    if (sleeper.alarm_ == kNever && at - now < kSlots) [[likely]] {
      put_on_wheel(sleeper, at);
    } else if (at < sleeper.alarm_ || sleeper.alarm_ == Sleeper::kUnlisted) {
      reset(sleeper, at, now);
    }
  }

  void expect_ticks(Cycle before) const {
    if (next_ >= before) return;
    for (Sleeper* sleeper : sleepers_) {
      if (sleeper->alarm_ < before) sleeper->expect_tick();
    }
  }

  // Ticks those that are due at `next`, in the order in which they first asked for an alarm. One that they wake has its
  // turn after them all.
  template <class Hook>
  [[gnu::always_inline]] void ring(Hook before_each) {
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

  void put_on_wheel(Sleeper& sleeper, Cycle at) {
    sleeper.alarm_ = at;
    wheel_[sleeper.row_ + at % kSlots] |= sleeper.bit_;
    filled_ |= u64{1} << at % kSlots;
    next_ = std::min(next_, at);
  }
  template <class Hook>
  void tick(size_t first, u64 due, Hook before_each) {
    for (const u32 index : Bits(due)) {
      before_each();
      Sleeper& sleeper = *sleepers_[first + index];
      sleeper.alarm_ = kNever;
      sleeper.tick();
    }
  }
  void reset(Sleeper& sleeper, Cycle at, Cycle now);
  void bring_near(Cycle now);

  Cycle next_ = kNever, first_distant_ = kNever;
  u64 filled_ = 0;  // slots of either wheel
  bool has_second_wheel_ = false;
  std::pmr::vector<Sleeper*> sleepers_, distant_;
  std::array<u64, size_t{2} * kSlots> wheel_{};  // `validate` lets no island have more than 128 sleepers
};

}  // namespace warpline::arch
