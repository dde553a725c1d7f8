#include "arch/policies/replacement.h"

#include <algorithm>

namespace warpline::arch {
namespace {

class FirstIn : public OldestFirst {
 public:
  explicit FirstIn(const Context&) {}
  void hit(u32&) override {}
};

class RandomVictim : public Replacement {
 public:
  explicit RandomVictim(const Context&) {}

  void inserted(u32&) override {}
  void hit(u32&) override {}
  u32 victim(std::span<u32>, WayMask candidates) override {
    for (u64 skip = split_mix(0, draws_++) % std::popcount(candidates); skip > 0; --skip) candidates &= candidates - 1;
    return std::countr_zero(candidates);
  }

 private:
  u64 draws_ = 0;
};

// Static re-reference interval prediction (Jaleel et al., ISCA 2010), with two bits: a scan does not flush reused
// lines.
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

 private:
  static constexpr u32 kDistant = 3;
};

}  // namespace

u32 OldestFirst::victim(std::span<u32> ranks, WayMask candidates) {
  u64 oldest = 0;
  for (const u32 way : Bits(candidates)) oldest = std::max(oldest, join_words(way, clock_ - ranks[way]));
  return static_cast<u32>(oldest);
}

Registry<Replacement>::Table Replacement::built_in() {
  using Policies = Registry<Replacement>;
  return {{"lru", Policies::factory<LeastRecentlyUsed>()},
          {"fifo", Policies::factory<FirstIn>()},
          {"random", Policies::factory<RandomVictim>()},
          {"rrip", Policies::factory<Rrip>()}};
}

}  // namespace warpline::arch
