#include "arch/policies/warp_scheduler.h"

namespace warpline::arch {
namespace {

u32 first_after(WaveMask waves, u32 slot) {
  const WaveMask later = waves & ~low_bits(slot + 1);
  return std::countr_zero(later ? later : waves);
}

class LooseRoundRobin : public WarpScheduler {
 public:
  explicit LooseRoundRobin(const Context&) {}
  u32 pick(WaveMask ready, WaveMask) override { return last_ = first_after(ready, last_); }

 private:
  u32 last_ = 63;
};

// Stays with one wave while it can, then takes the oldest or the youngest.
template <bool kYoungest>
class Greedy : public WarpScheduler {
 public:
  explicit Greedy(const Context&) {}

  u32 pick(WaveMask ready, WaveMask) override {
    if (ready & greedy_) return std::countr_zero(greedy_);
    u32 best = std::countr_zero(ready);
    for (const u32 slot : Bits(ready & (ready - 1))) best = rank_[slot] < rank_[best] ? slot : best;
    greedy_ = wave_bit(best);
    return best;
  }
  void started(u32 slot) override { rank_[slot] = kYoungest ? -++serial_ : ++serial_; }
  void yielded(u32 slot) override {
    rank_[slot] = ++serial_;
    greedy_ = 0;
  }

 private:
  WaveMask greedy_ = 0;
  s64 serial_ = 0;
  std::array<s64, 64> rank_{};
};

// Round robin within a small active set, which a wave leaves when it begins a long wait.
class TwoLevel : public WarpScheduler {
 public:
  explicit TwoLevel(const Context& core) : size_(static_cast<int>(core.active_waves)) {}

  u32 pick(WaveMask ready, WaveMask running) override {
    active_ &= running;
    while (std::popcount(active_) < size_ && (ready & ~active_)) {
      admitted_ = first_after(ready & ~active_, admitted_);
      active_ |= wave_bit(admitted_);
    }
    return ready & active_ ? last_ = first_after(ready & active_, last_) : kNone;
  }
  void yielded(u32 slot) override { active_ &= ~wave_bit(slot); }

 private:
  int size_;
  WaveMask active_ = 0;
  u32 admitted_ = 63, last_ = 63;
};

}  // namespace

Registry<WarpScheduler>::Table WarpScheduler::built_in() {
  using Policies = Registry<WarpScheduler>;
  return {{"loose_round_robin", Policies::factory<LooseRoundRobin>()},
          {"greedy_then_oldest", Policies::factory<Greedy<false>>()},
          {"greedy_then_youngest", Policies::factory<Greedy<true>>()},
          {"two_level", Policies::factory<TwoLevel>()}};
}

}  // namespace warpline::arch
