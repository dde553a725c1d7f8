// A warp scheduler. It looks at a wave only when the wave's operands are ready, and then issues for the one that its
// policy picks among those whose unit is free.
#pragma once

#include "arch/core/async/ports.h"
#include "arch/core/functional_units.h"
#include "arch/core/ports.h"
#include "arch/policies/warp_scheduler.h"

namespace warpline::arch {

class Scheduler final : public Module, public SchedulerPort, private Waves {
 public:
  // The environment's instance counts the schedulers of the whole GPU.
  Scheduler(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment);

  sc_core::sc_port<CorePort> core{"core"};
  sc_core::sc_port<RegisterFilePort> registers{"registers"};
  sc_core::sc_port<SharedMemoryPort> shared_memory{"shared_memory"};
  sc_core::sc_port<MemoryPipelinePort> memory{"memory"};
  sc_core::sc_port<FetchPort> instructions{"instructions"}, constants{"constants"};
  OptionalPort<OrderingPort> ordering{"ordering"};
  OptionalPort<MbarrierPort> mbarriers{"mbarriers"};
  OptionalPort<TmaPort> tma{"tma"};
  OptionalPort<WarpgroupPort> warpgroup{"warpgroup"};

  void start(Wave& wave, Cycle at) override;
  void resume(Wave& wave, ReadyCycle at) override;
  void note_miss(const Wave& wave) override { policy_->missed(wave.slot); }
  void entered_queue(isa::Unit unit) override { units_.enter_queue(unit, now()); }
  void left_queue(isa::Unit unit) override;
  void queued_for_shared(Cycle leaves_at) override { units_.enter_shared_queue(leaves_at); }

 private:
  static constexpr u32 kWheelSlots = 64;

  void tick() override;
  void receive(const Message& message) override;
  void host_prefetch_tick() override;

  const isa::Instruction& next_instruction(u32 slot) const override { return *waves_[slot]->next->in; }
  const isa::Warp& warp(u32 slot) const override { return waves_[slot]->warps[0]; }
  std::optional<u32> slot_of(const Request& request) const override;

  // In scheduler.cpp: when waves are ready, and which of them issues.
  Cycle issue_ready_waves();
  WaveMask eligible(Cycle& retry);
  void throttle(WaveMask candidates);
  void prepare(Wave& wave, Cycle next_issue);
  bool choose_instruction(Wave& wave) const;
  void stop(Wave& wave);
  bool fetch(Wave& wave);
  void schedule(Wave& wave, Cycle next_issue);
  void suspend(Wave& wave, Wave::State state, Stall reason);

  // In issue.cpp: what issuing does, and how the cycles before it are accounted for.
  void issue(Wave& wave, Cycle next_issue);
  bool issue_prelude(Wave& wave, Cycle next_issue);
  ReadyCycle execute(Wave& wave, const WaveLanes& lanes, ReadyCycle next);
  ReadyCycle execute_control(Wave& wave, const WaveLanes& lanes, ReadyCycle next);
  ReadyCycle execute_memory(Wave& wave, const WaveLanes& lanes, ReadyCycle next);
  ReadyCycle execute_fence(Wave& wave);
  void time_results(Wave& wave);
  void pass_through_shared(Wave& wave, u32 warps);
  void account_for_cycle(const Wave& wave, Stall outcome);
  void notify_issue(const Wave& wave, const WaveLanes& lanes) const;

  const GpuConfig& config_;
  u32 core_id_, index_, issue_width_, guard_latency_;
  std::unique_ptr<WarpScheduler> policy_;

  WaveMask live_ = 0, running_ = 0, ready_ = 0, distant_ = 0;
  FunctionalUnits::UnitMask wanted_units_ = 0;
  std::array<WaveMask, isa::kUnitCount> wanting_{};
  FunctionalUnits units_;
  Cycle collector_free_at_ = 0;
  const Wave* last_wave_ = nullptr;
  const DecodedInstruction* following_ = nullptr;  // the instruction after the last that issued
  Cycle accounted_ = 0;                            // cycles before this have been counted under a reason
  Stall last_suspension_ = Stall::Memory;
  u64 filled_slots_ = 0;
  std::array<WaveMask, kWheelSlots> wheel_{};  // the waves that become ready in each of the next cycles
  std::pmr::vector<Wave*> waves_;
  u64 issued_at_last_throttle_ = 0, idle_throttles_ = 0;
};

}  // namespace warpline::arch
