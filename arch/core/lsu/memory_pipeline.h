// A core's memory instructions, from issue until their results are in registers; and the fences that wait for them.
#pragma once

#include "arch/core/async/ports.h"
#include "arch/core/lsu/access_pool.h"
#include "arch/core/lsu/fences.h"
#include "arch/core/lsu/ports.h"
#include "arch/engine/pool.h"

namespace warpline::arch {

class MemoryPipeline final : public Module, public MemoryPipelinePort, public WriteBackPort, public OrderingPort {
 public:
  MemoryPipeline(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config)
      : Module(name, partition), config_(config) {}

  sc_core::sc_port<LoadStorePort> load_store_unit{"load_store_unit"}, texture_unit{"texture_unit"},
      constant_unit{"constant_unit"};
  sc_core::sc_port<SharedMemoryPort> shared_memory{"shared_memory"};
  OptionalPort<MbarrierPort> mbarriers{"mbarriers"};
  OptionalPort<PeersPort> peers{"peers"};
  OptionalPort<BlocksPort> blocks{"blocks"};
  SchedulerPorts schedulers{"schedulers"};

  bool issue(Wave& wave, const WaveLanes& lanes) override;
  void fence(Wave& wave, bool acquires) override;

  void left_unit(MemoryInstruction& instruction) override;
  void complete(MemoryInstruction& instruction) override;

  u32 begin_write() override { return fences_.begin_instruction(); }
  void end_write(u32 epoch) override;
  void acquire() override;
  void came_back(MemoryInstruction& instruction) override;

 private:
  using Accesses = std::array<isa::Access*, 2>;

  void tick() override;

  Cycle access_shared(Wave& wave, const Accesses& accesses);
  void enqueue(Wave& wave, const Accesses& accesses, Cycle earliest);
  void write_back(MemoryInstruction& instruction);
  void release_sources(const MemoryInstruction& instruction);
  void give_back_accesses(MemoryInstruction& instruction);
  bool issue_to_mbarriers(Wave& wave, const Accesses& accesses);
  void send_to_peers(MemoryInstruction& instruction);
  void push_to_unit(MemoryInstruction& instruction);

  const GpuConfig& config_;
  Throughput cluster_releases_;
  AccessPool accesses_{local_arena(), arena()};
  Pool<MemoryInstruction> instructions_{local_arena(), local_arena()};
  Fences fences_{local_arena()};
};

}  // namespace warpline::arch
