// When something is ready, and what is waited for until then.
#pragma once

#include "arch/counters.h"

namespace warpline::arch {

class ReadyCycle {
 public:
  constexpr ReadyCycle() = default;
  constexpr ReadyCycle(Cycle cycle, Stall reason) : bits_(cycle << kReasonBits | static_cast<u64>(reason)) {}
  // For what is ready when a response comes.
  static constexpr ReadyCycle pending(Stall reason) { return {kUnknown, reason}; }

  Cycle cycle() const { return bits_ >> kReasonBits; }
  Stall reason() const { return static_cast<Stall>(bits_ & low_bits(kReasonBits)); }
  bool is_pending() const { return cycle() == kUnknown; }
  // The later of two brings its reason along.
  friend ReadyCycle later(ReadyCycle a, ReadyCycle b) {
    a.bits_ = a.bits_ < b.bits_ ? b.bits_ : a.bits_;
    return a;
  }

 private:
  static constexpr u32 kReasonBits = 5;
  static_assert(kStallCount <= 1 << kReasonBits);
  static constexpr Cycle kUnknown = kNever >> kReasonBits;
  u64 bits_ = 0;
};

}  // namespace warpline::arch
