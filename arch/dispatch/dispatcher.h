// Hands blocks to the cores, as its BlockScheduler says. Launches take turns by priority and then by age, and one gets
// no room until all the blocks of those before it are placed.
//
// The engine lets a core run far ahead unless it awaits something. So a core gets blocks only while it has a request
// open: the news that a block has ended opens one, and the dispatcher closes it when it can have nothing more for the
// core.
#pragma once

#include <set>

#include "arch/dispatch/cluster_placer.h"
#include "arch/dispatch/core_resources.h"
#include "arch/policies/block_scheduler.h"
#include "arch/protocol/module.h"

namespace warpline::arch {

// Makes a launch's blocks as it runs, and chooses their cores. Such a launch has the GPU to itself.
class BlockFeed {
 public:
  virtual void block_ended(u32 core) = 0;

 protected:
  ~BlockFeed() = default;
};

class Dispatcher final : public Module {
 public:
  // A message's tag is a launch's number, with a block's number or, from a core, the core's. Or it is this, with the
  // number of requests.
  static constexpr u32 kRequestsClosed = 0;
  // Before a block of a cluster: this plus each rank, with the core that has that rank.
  static constexpr u32 kFirstRank = 1 << 16;
  // What a launch can come to use.
  struct Extent {
    u32 cores, blocks_per_core;
  };

  Dispatcher(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config);

  // For the feed. The launch ends with it.
  void send_fed_block(u32 core, u64 block);
  void end_feed();

  // The rest is for the host, between runs. Cores come in order of their numbers.
  void add_core(Component& core) { cores_[built_cores_++].endpoint = partition().endpoint_of(core); }
  // Chooses where the first blocks go. The extent's cores must be added before `send_first_blocks`.
  Extent add_launch(const isa::Launch& launch, u16 number, const CoreResources::Block& needs, int priority = 0,
                    std::vector<Cycle>* ends = nullptr);
  Extent add_fed_launch(u16 number, u32 blocks_per_core, BlockFeed& feed);
  bool is_feeding() const { return feed_; }
  // Returns the cores that must now await a response.
  std::vector<u32> send_first_blocks(Cycle at);
  u64 finished(u16 number) const { return grids_.at(number).finished; }
  void remove_launch(u16 number) { grids_.erase(number); }

 private:
  struct Grid {
    u64 left() const { return range.size() - placed; }

    const isa::Launch* launch;
    u16 number;
    int priority;
    CoreResources::Block needs;
    std::vector<u16> resident;  // by core
    isa::BlockRange range;
    std::vector<Cycle>* ends;
    u64 placed = 0, finished = 0;  // all these count from the start of the range
    u64 first_unplaced = 0;
    std::set<u64> placed_beyond;
  };
  struct CoreState {
    Endpoint endpoint;
    CoreResources resources;
    u32 open_requests = 0;
    Cycle last_departure = 0;
  };
  struct Placement {
    u32 core;
    u16 launch;
    u64 block;
  };

  void receive(const Message& message) override;
  void close_requests();
  void begin_turn();
  void update_room(u32 core);
  void place_blocks();
  void place(Grid& grid, BlockScheduler::Assignment assignment);
  bool place_next(Grid& grid);
  void send_placed(Cycle at);
  bool may_get_block(u32 core) const {
    return feed_ || waiting_.size() > 1 || (!waiting_.empty() && free_slots_[core] > 0);
  }
  BlockScheduler::State state() const;
  [[noreturn]] void refuse(std::string_view choice) const;

  const GpuConfig& config_;
  std::unique_ptr<BlockScheduler> policy_;
  ClusterPlacer cluster_placer_;
  Throughput::Cost block_cost_;
  Resource pace_{counters()[Busy::Dispatcher]};
  std::vector<CoreState> cores_;
  u32 built_cores_ = 0;
  std::vector<u32> requesting_;  // the cores with open requests

  std::map<u16, Grid> grids_;
  std::vector<Grid*> waiting_;   // those with blocks left, in order of their turns
  std::vector<u32> free_slots_;  // for the first of them
  u64 total_free_slots_ = 0, resident_blocks_ = 0;
  std::vector<Placement> unsent_;
  BlockFeed* feed_ = nullptr;
};

}  // namespace warpline::arch
