// All of the `warpline` command, with one more warp scheduler and one more replacement policy:
//   policies run sum_passes.yaml --gpu policies.yaml
#include "arch/policies/replacement.h"
#include "arch/policies/warp_scheduler.h"
#include "sim/cli/commands.h"
#include "sim/io/interrupt.h"

using namespace warpline;

namespace {

// Issues from the ready wave that started last.
class YoungestFirst : public arch::WarpScheduler {
 public:
  explicit YoungestFirst(const arch::CoreConfig& /*core*/) {}

  void started(u32 slot) override { priority_[slot] = ++highest_; }
  // Or a wave that spins on a lock would starve the lock's holder.
  void yielded(u32 slot) override { priority_[slot] = --lowest_; }

  u32 pick(arch::WaveMask ready, arch::WaveMask /*running*/) override {
    u32 best = std::countr_zero(ready);
    for (const u32 slot : Bits(ready)) best = priority_[slot] > priority_[best] ? slot : best;
    return best;
  }

 private:
  std::array<s64, 64> priority_{};
  s64 highest_ = 0, lowest_ = 0;
};

// Evicts the line used last. Of a loop too large for the cache it keeps a part, where LRU keeps nothing.
class MostRecent : public arch::Replacement {
 public:
  explicit MostRecent(const arch::CacheConfig& /*cache*/) {}

  void inserted(u32& rank) override { rank = ++clock_; }
  void hit(u32& rank) override { rank = ++clock_; }

  u32 victim(std::span<u32> ranks, WayMask candidates) override {
    u32 best = std::countr_zero(candidates);
    for (const u32 way : Bits(candidates)) best = ranks[way] > ranks[best] ? way : best;
    return best;
  }

 private:
  u32 clock_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  arch::Registry<arch::WarpScheduler>::add<YoungestFirst>("youngest_first");
  arch::Registry<arch::Replacement>::add<MostRecent>("most_recent");
  catch_interrupts();
  return cli::dispatch({argv + 1, argv + argc});
}
