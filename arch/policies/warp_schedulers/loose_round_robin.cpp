// Each ready wave in turn.
#include "arch/policies/warp_scheduler.h"

namespace warpline::arch {
namespace {

class LooseRoundRobin : public WarpScheduler {
 public:
  explicit LooseRoundRobin(const Context&) {}
  u32 pick(WaveMask ready, WaveMask) override { return last_ = next_wave(ready, last_); }

 private:
  u32 last_ = 63;
};

const Registration<WarpScheduler, LooseRoundRobin> kLooseRoundRobin("loose_round_robin");

}  // namespace
}  // namespace warpline::arch
