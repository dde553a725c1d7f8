// Hands a launch's blocks to the cores, as its BlockScheduler says.
//
// The engine lets a core run far ahead unless it awaits something. So every free slot of a core counts as a request for
// a block, and gets one response, sooner or later: a block, or the news that there are no more.
#pragma once

#include <set>

#include "arch/policies/block_scheduler.h"
#include "arch/protocol/module.h"

namespace warpline::arch {

class Dispatcher final : public Module {
 public:
  // The tags of its messages. A core's own message, that a block has ended, has the core's number as its payload.
  enum Tag : u32 {
    kFirstBlock,  // with the block's number. Sent as the launch begins, so no core awaits it
    kBlock,       // likewise, but a response
    kNoBlocks,    // with the number of slots that this responds to
  };
  // What a launch can come to use.
  struct Extent {
    u32 cores, blocks_per_core;
  };

  Dispatcher(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config);

  // In order of their numbers.
  void add_core(Component& core) { cores_.push_back(partition().endpoint_of(core)); }

  // Chooses where the first blocks go. Those cores must be added before `begin_launch` sends the blocks.
  Extent plan_launch(const isa::Launch& launch, u32 blocks_per_core);
  void begin_launch(Cycle at);
  // The responses that a core must await from the start.
  u32 open_requests(u32 core) const { return left() ? free_slots_[core] : 0; }

  u64 finished() const { return finished_; }
  bool is_done() const { return finished_ == blocks_; }

 private:
  void receive(const Message& message) override;
  std::optional<BlockScheduler::Assignment> assign_next();
  void send(BlockScheduler::Assignment assignment, Cycle at, Tag tag);
  BlockScheduler::State state() const;
  u64 left() const { return blocks_ - placed_; }
  [[noreturn]] void refuse(std::string_view choice) const;

  const GpuConfig& config_;
  std::unique_ptr<BlockScheduler> policy_;
  Throughput::Cost block_cost_;
  Resource pace_{counters()[Busy::Dispatcher]};
  std::vector<Endpoint> cores_;

  const isa::Launch* launch_ = nullptr;
  u32 blocks_per_core_ = 0;
  std::vector<u32> free_slots_;
  u64 total_free_slots_ = 0, blocks_ = 0, placed_ = 0, finished_ = 0;
  u64 first_unplaced_ = 0;
  std::set<u64> placed_beyond_;
  std::vector<BlockScheduler::Assignment> first_blocks_;
};

}  // namespace warpline::arch
