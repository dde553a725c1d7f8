// Any line, from a fixed sequence of random numbers.
#include "arch/policies/replacement.h"

namespace warpline::arch {
namespace {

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

const Registration<Replacement, RandomVictim> kRandomVictim("random");

}  // namespace
}  // namespace warpline::arch
