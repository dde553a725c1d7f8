// Hands a launch's blocks to the cores, in order: first one to each core in turn, then to wherever one ends.
#pragma once

#include <deque>

#include "arch/base/island.h"

namespace warpline::arch {

class Dispatcher : public Module {
 public:
  Dispatcher(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config)
      : Module(name, island), config_(config), block_cost_(Throughput::cost_of(config.dispatch.block_cycles)) {}

  std::vector<Module*> cores;

  void begin_launch(Cycle at, u64 blocks, u32 blocks_per_core) {
    blocks_ = blocks;
    sent_ = finished_ = 0;
    vacancies_.clear();
    // Neighbours share caches, so one core of each group is taken before the next.
    const u32 group = config_.cores_per_group();
    for (u32 round = 0; round < blocks_per_core * group && vacancies_.size() < blocks; ++round) {
      for (u32 core = round % group; core < cores.size(); core += group) vacancies_.push_back(core);
    }
    wake_at(at);
  }
  u64 finished() const { return finished_; }
  bool is_done() const { return finished_ == blocks_; }

 private:
  void receive(const Message& message) override {
    ++finished_;
    vacancies_.push_back(message.number);
    wake_at(now());
  }

  void tick() override {
    for (; sent_ < blocks_ && !vacancies_.empty(); vacancies_.pop_front()) {
      const Cycle departure = pace_.reserve(now(), block_cost_);
      island().send({.at = departure + config_.dispatch.latency, .to = cores[vacancies_.front()], .number = sent_++});
    }
  }

  const GpuConfig& config_;
  Throughput::Cost block_cost_;
  Throughput pace_;
  std::deque<u32> vacancies_;
  u64 blocks_ = 0, sent_ = 0, finished_ = 0;
};

}  // namespace warpline::arch
