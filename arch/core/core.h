// A streaming multiprocessor, or compute unit: it holds blocks, and gives their waves to its schedulers.
#pragma once

#include "arch/core/fetch_unit.h"
#include "arch/core/memory_pipeline.h"
#include "arch/core/scheduler.h"

namespace warpline::arch {

class Core : public Module {
 public:
  // A printf or an assert, for the host to carry out before the next round.
  struct HostCall {
    const isa::Instruction* in;
    isa::Warp* warp;
    LaneMask lanes;
  };

  // It receives the numbers of blocks from `dispatcher`, and sends its own number back as each ends.
  Core(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, u32 number, Part& dispatcher);

  MemoryOutput to_l1{"l1"}, to_texture_cache{"texture"}, to_constant_cache{"constant"},
      to_instruction_cache{"instruction"};
  const u32 id;
  SharedMemory shared;
  MemoryPipeline memory;
  FetchUnit instructions, constants;
  std::vector<HostCall> host_calls;

  void begin_launch(const Job& job);
  Cycle finished_at() const { return std::max(last_block_end_, memory.last_completion()); }
  // Some warp that has not exited.
  const isa::Warp* running_warp() const;

  // For the schedulers.
  void wave_ended(Wave& wave);
  void call_host(Wave& wave, const WaveLanes& lanes);
  // After a barrier or an exit: resumes the waves that it has released, and returns when this one can go on.
  Stamp count_arrival(Wave& wave);

 private:
  struct BlockSlot {
    isa::Block block;
    u32 waves_left = 0;
    Cycle started = 0;
  };

  void end_of_elaboration() override;
  void receive(const Message& message) override;
  void start_wave(u32 block_slot, u32 index);

  const GpuConfig& config_;
  Address dispatcher_;
  const Job* job_ = nullptr;
  std::pmr::vector<std::shared_ptr<Scheduler>> schedulers_{&quarters()};
  std::pmr::vector<BlockSlot> blocks_{&quarters()};
  std::pmr::vector<std::shared_ptr<Wave>> waves_{&quarters()};  // those of each block slot in turn
  Throughput launcher_, barrier_unit_;
  Throughput::Cost start_cost_, arrival_cost_;
  Cycle last_block_end_ = 0;
};

}  // namespace warpline::arch
