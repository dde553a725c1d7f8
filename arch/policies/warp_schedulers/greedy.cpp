#include "arch/policies/warp_schedulers/greedy.h"

namespace warpline::arch {
namespace {

class GreedyThenYoungest : public GreedyThenOldest {
 public:
  using GreedyThenOldest::GreedyThenOldest;
  void started(u32 slot) override { make_oldest(slot); }
};

const Registration<WarpScheduler, GreedyThenOldest> kGreedyThenOldest("greedy_then_oldest");
const Registration<WarpScheduler, GreedyThenYoungest> kGreedyThenYoungest("greedy_then_youngest");

}  // namespace
}  // namespace warpline::arch
