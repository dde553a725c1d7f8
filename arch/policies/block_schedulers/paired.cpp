// Block CTA scheduling (Lee et al., HPCA 2014): neighbouring blocks often read the same lines, so a core gets them two
// at a time, and waits until it has room for both.
#include "arch/policies/block_scheduler.h"

namespace warpline::arch {
namespace {

class PairedBlocks : public BlockScheduler {
 public:
  explicit PairedBlocks(const Context&) {}

  void begin_launch(const State&) override {
    turn_ = 0;
    half_pair_.reset();
  }
  std::optional<Assignment> next(const State& state) override {
    if (half_pair_) return Assignment{*std::exchange(half_pair_, std::nullopt), state.placed};
    half_pair_ = core_with_room(state, 2);
    if (half_pair_) return Assignment{*half_pair_, state.placed};
    // Blocks go singly if they must; and at the end, since blocks that all fit may be waiting for each other.
    if (state.blocks_per_core > 1 && state.left > state.total_free_slots) return std::nullopt;
    return Assignment{*core_with_room(state, 1), state.placed};
  }

 private:
  std::optional<u32> core_with_room(const State& state, u32 blocks) {
    for (size_t tried = 0; tried < state.free_slots.size(); ++tried) {
      const u32 core = std::exchange(turn_, (turn_ + 1) % state.free_slots.size());
      if (state.free_slots[core] >= blocks) return core;
    }
    return std::nullopt;
  }

  u32 turn_ = 0;
  std::optional<u32> half_pair_;  // the core that has had the first of two
};

const Registration<BlockScheduler, PairedBlocks> kPairedBlocks("paired");

}  // namespace
}  // namespace warpline::arch
