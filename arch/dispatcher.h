// Hands a launch's blocks to the cores, in order: first one to each core in turn, then to wherever one ends.
#pragma once

#include "arch/base/island.h"

namespace warpline::arch {

class Dispatcher : public Module {
 public:
  Dispatcher(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config)
      : Module(name, island), config_(config), block_cost_(Throughput::cost_of(config.dispatch.block_cycles)) {}

  // A core's message that a block has ended is always answered: with this bit, and the next block's number or kNoBlock.
  static constexpr u64 kAnswer = u64{1} << 63, kNoBlock = kAnswer - 1;

  std::vector<Address> cores;

  void begin_launch(Cycle at, u64 blocks, u32 blocks_per_core) {
    blocks_ = blocks;
    sent_ = finished_ = 0;
    // Neighbours share caches, so one core of each group is taken before the next.
    const u32 group = config_.cores_per_group();
    for (u32 round = 0; round < blocks_per_core * group; ++round) {
      for (u32 core = round % group; core < cores.size() && sent_ < blocks; core += group) send_block(core, at, 0);
    }
  }
  u64 finished() const { return finished_; }
  bool is_done() const { return finished_ == blocks_; }

 private:
  void receive(const Message& message) override {
    ++finished_;
    if (sent_ < blocks_) return send_block(message.number, now(), kAnswer);
    island().send(cores[message.number], {.at = now() + config_.dispatch.latency, .number = kAnswer | kNoBlock});
  }

  void send_block(u32 core, Cycle at, u64 flag) {
    const Cycle departure = pace_.reserve(at, block_cost_);
    island().send(cores[core], {.at = departure + config_.dispatch.latency, .number = flag | sent_++});
  }

  const GpuConfig& config_;
  Throughput::Cost block_cost_;
  Throughput pace_;
  u64 blocks_ = 0, sent_ = 0, finished_ = 0;
};

}  // namespace warpline::arch
