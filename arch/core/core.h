// A streaming multiprocessor, or compute unit: it holds blocks, and gives their waves to its schedulers.
#pragma once

#include "arch/core/async/ports.h"

namespace warpline::arch {

class Core final : public Module, private CorePort, private BlocksPort {
 public:
  // A printf or an assert.
  struct HostCall {
    const isa::Instruction* in;
    const Wave* wave;
    isa::Warp* warp;
    LaneMask lanes;
  };

  // Its number is the environment's instance. It gets blocks from `dispatcher`, and tells it as each one ends.
  Core(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
       Component& dispatcher, Component& core_network);
  ~Core() override;

  MemoryOutput to_l1{"l1"}, to_texture_cache{"texture"}, to_constant_cache{"constant"},
      to_instruction_cache{"instruction"};
  const u32 id;
  std::vector<HostCall> host_calls;  // for the host to carry out before the next round

  // Where the core network delivers.
  Component& cluster_port() const { return *cluster_port_; }

  // For the host, between runs. From its beginning to its end, a launch's blocks may come.
  void begin_launch(const KernelContext& kernel);
  void end_launch(const KernelContext& kernel) { std::erase(kernels_, &kernel); }
  // The dispatcher has opened a request on its behalf.
  void await_dispatcher() { partition().await_response(kDispatch); }
  // Those of one launch, or of all.
  void add_resident_blocks(const KernelContext* kernel, std::vector<isa::Block*>& blocks) const;

 private:
  template <class AnyModule, class... Arguments>
  AnyModule& add(const std::string& name, Arguments&&... arguments);

  void receive(const Message& message) override;
  void start_block(const KernelContext& kernel, u64 block);
  u32 free_local_slot(const KernelContext& kernel) const;
  void start_wave(ResidentBlock& slot, u32 index, u32 number);

  void wave_ended(Wave& wave) override;
  void call_host(Wave& wave, const WaveLanes& lanes) override;
  ReadyCycle count_arrival(Wave& wave) override;

  ResidentBlock& find_block(u16 launch, u64 number) override;
  void let_go(ResidentBlock& slot) override;
  void end_block(ResidentBlock& slot) override;
  void resume_released(ResidentBlock& slot, ReadyCycle at) override;

  SchedulerPorts schedulers_{"schedulers"};
  sc_core::sc_port<FetchPort, 2> fetch_units_{"fetch_units"};
  sc_core::sc_port<TmaPort> tma_{"tma_port"};
  sc_core::sc_port<PeersPort> peers_{"peers"};
  Component* cluster_port_ = nullptr;
  std::array<u16, isa::kMaxClusterBlocks> next_cluster_{};  // the cores of the block that comes next
  const GpuConfig& config_;
  Endpoint dispatcher_;
  std::vector<const KernelContext*> kernels_;
  std::pmr::vector<std::shared_ptr<ResidentBlock>> blocks_{&local_arena()};
  std::pmr::vector<std::shared_ptr<Wave>> waves_{
      &local_arena()};          // by number: they are dealt to the schedulers in turn
  std::vector<bool> is_taken_;  // likewise
  Resource launcher_{counters()[Busy::WarpLauncher]}, barrier_unit_{counters()[Busy::BarrierUnit]};
  Throughput::Cost start_cost_, arrival_cost_;
  std::vector<std::shared_ptr<void>> modules_;
};

}  // namespace warpline::arch
