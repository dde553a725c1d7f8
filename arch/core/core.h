// A streaming multiprocessor, or compute unit: it holds blocks, and gives their waves to its schedulers.
#pragma once

#include "arch/core/ports.h"

namespace warpline::arch {

class Core final : public Module, private CorePort {
 public:
  // A printf or an assert.
  struct HostCall {
    const isa::Instruction* in;
    isa::Warp* warp;
    LaneMask lanes;
  };

  // Its number is the environment's instance. It gets blocks from `dispatcher`, and tells it as each one ends.
  Core(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
       Component& dispatcher);
  ~Core() override;

  MemoryOutput to_l1{"l1"}, to_texture_cache{"texture"}, to_constant_cache{"constant"},
      to_instruction_cache{"instruction"};
  const u32 id;
  std::vector<HostCall> host_calls;  // for the host to carry out before the next round

  // It awaits this many responses from the dispatcher.
  void begin_launch(const KernelContext& kernel, u32 open_requests);
  Cycle finished_at() const { return std::max(last_block_end_, memory_->last_completion()); }
  // Some warp that has not exited.
  const isa::Warp* running_warp() const;

 private:
  struct BlockSlot {
    isa::Block block;
    u32 waves_left = 0;
    Cycle started = 0;
  };

  template <class AnyModule, class... Arguments>
  AnyModule& add(const std::string& name, Arguments&&... arguments);

  void receive(const Message& message) override;
  void start_block(u64 block);
  void start_wave(u32 block_slot, u32 index);

  void wave_ended(Wave& wave) override;
  void call_host(Wave& wave, const WaveLanes& lanes) override;
  ReadyCycle count_arrival(Wave& wave) override;

  SchedulerPorts schedulers_{"schedulers"};
  sc_core::sc_port<MemoryPipelinePort> memory_{"memory"};
  sc_core::sc_port<FetchPort, 2> fetch_units_{"fetch_units"};
  const GpuConfig& config_;
  Endpoint dispatcher_;
  const KernelContext* kernel_ = nullptr;
  std::pmr::vector<BlockSlot> blocks_{&local_arena()};
  std::pmr::vector<std::shared_ptr<Wave>> waves_{&local_arena()};  // those of each block slot in turn
  Resource launcher_{counters()[Busy::WarpLauncher]}, barrier_unit_{counters()[Busy::BarrierUnit]};
  Throughput::Cost start_cost_, arrival_cost_;
  Cycle last_block_end_ = 0;
  std::vector<std::shared_ptr<void>> modules_;
};

}  // namespace warpline::arch
