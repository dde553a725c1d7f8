// Static wavefront limiting (Rogers, O'Connor and Aamodt, MICRO 2012): only the few oldest waves issue, so that the
// lines which they will read again fit the L1.
#include "arch/policies/warp_schedulers/greedy.h"

namespace warpline::arch {
namespace {

class WarpLimit : public GreedyThenOldest {
 public:
  static inline const PolicySetting<u32> kWaves{
      "warp_limit.waves", 8, 1, 64, "waves", "of each scheduler that may issue; those at a barrier do not count"};

  WarpLimit(const Context& core, const Environment& environment)
      : GreedyThenOldest(core), limit_(environment[kWaves]) {}

  u32 pick(WaveMask ready, WaveMask running) override {
    if (running & ~contending_) contend(contending_ | running);
    return ready & allowed_ ? GreedyThenOldest::pick(ready & allowed_, running) : kNone;
  }
  // A wave that waits for others gives up its place, or they could never catch up.
  void reached_barrier(u32 slot) override { contend(contending_ & ~wave_bit(slot)); }
  void ended(u32 slot) override { contend(contending_ & ~wave_bit(slot)); }
  void yielded(u32 slot) override {
    GreedyThenOldest::yielded(slot);
    contend(contending_);
  }

 private:
  void contend(WaveMask waves) {
    contending_ = waves;
    allowed_ = 0;
    for (u32 count = 0; count < limit_ && allowed_ != waves; ++count) allowed_ |= wave_bit(oldest(waves & ~allowed_));
  }

  u32 limit_;
  WaveMask contending_ = 0, allowed_ = 0;
};

const Registration<WarpScheduler, WarpLimit> kWarpLimit("warp_limit");

}  // namespace
}  // namespace warpline::arch
