// Static re-reference interval prediction (Jaleel et al., ISCA 2010), with two bits: a scan does not flush reused
// lines. A rank says how far off the line's next use is expected to be.
#pragma once

#include "arch/policies/replacement.h"

namespace warpline::arch {

class Rrip : public Replacement {
 public:
  explicit Rrip(const Context&) {}

  void inserted(u32& rank) override { rank = kDistant - 1; }
  void hit(u32& rank) override { rank = 0; }
  u32 victim(std::span<u32> ranks, WayMask candidates) override {
    u32 chosen = std::countr_zero(candidates);
    for (const u32 way : Bits(candidates)) chosen = ranks[way] > ranks[chosen] ? way : chosen;
    const u32 ageing = kDistant - ranks[chosen];
    for (u32& rank : ranks) rank = std::min(rank + ageing, kDistant);
    return chosen;
  }

 protected:
  static constexpr u32 kDistant = 3;
};

}  // namespace warpline::arch
