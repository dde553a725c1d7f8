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

 protected:
  std::vector<u32> order_;

 private:
  size_t turn_ = 0;
};

// Of the blocks that start together, neighbours go to one cluster, where their reads can merge.
class BlocksByCluster : public RoundRobinBlocks {
 public:
  BlocksByCluster(const Context& context, const Environment& environment)
      : RoundRobinBlocks(context, environment), gpu_(environment.gpu()), in_turn_(order_) {}

  // A small grid is still spread over all clusters.
  void begin_launch(const State& state) override {
    RoundRobinBlocks::begin_launch(state);
    order_ = in_turn_;
    std::ranges::stable_sort(std::span(order_).first(std::min<u64>(state.left, order_.size())), {},
                             [&](u32 core) { return gpu_.cluster_of(core); });
  }

 private:
  const GpuConfig& gpu_;
  const std::vector<u32> in_turn_;
};

const Registration<BlockScheduler, RoundRobinBlocks> kRoundRobinBlocks("round_robin");
const Registration<BlockScheduler, BlocksByCluster> kBlocksByCluster("by_cluster");

}  // namespace
}  // namespace warpline::arch
