// The blocks in order: first one to each core in turn, then to wherever one ends.
#include "arch/policies/block_scheduler.h"

namespace warpline::arch {
namespace {

class RoundRobinBlocks : public BlockScheduler {
 public:
  // Neighbours share caches, so one core of each group is taken before the next.
  RoundRobinBlocks(const Context&, const Environment& environment) {
    const u32 cores = environment.gpu().cores, group = environment.gpu().cores_per_group();
    for (u32 first = 0; first < group; ++first) {
      for (u32 core = first; core < cores; core += group) order_.push_back(core);
    }
  }

  void begin_launch(const State&) override { turn_ = 0; }
  std::optional<Assignment> next(const State& state) override {
    for (;;) {
      const u32 core = order_[turn_];
      if (++turn_ == order_.size()) turn_ = 0;
      if (state.free_slots[core] > 0) return Assignment{core, state.placed};
    }
  }

 private:
  std::vector<u32> order_;
  size_t turn_ = 0;
};

const Registration<BlockScheduler, RoundRobinBlocks> kRoundRobinBlocks("round_robin");

}  // namespace
}  // namespace warpline::arch
