// A warp scheduler with its scoreboard and execution pipes. An instruction takes effect when it issues; the scoreboard
// then hides its results until they would have been ready. A wave is looked at only when its operands are.
#pragma once

#include "arch/core/register_file.h"
#include "arch/core/wave.h"
#include "arch/policies/warp_scheduler.h"

namespace warpline::arch {

class Core;

class Scheduler final : public Module {
 public:
  Scheduler(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, Core& core, u32 index);

  void begin_launch(const Job& job);
  void start(Wave& wave, Cycle at);
  // Lets a wave that was waiting for something go on, no earlier than `at`.
  void resume(Wave& wave, Stamp at);

  // Each of the units from Unit::Shared on takes a limited number of this scheduler's instructions.
  void entered_queue(isa::Unit unit);
  void left_queue(isa::Unit unit);
  void queued_for_shared(Cycle leaves_at);

 private:
  static constexpr u32 kWheelSlots = 64;

  void tick() override;
  void expect_tick() override;
  void receive(const Message& message) override;

  Cycle issue_up_to(u32 width, Cycle cycle);
  WaveMask eligible(Cycle cycle, Cycle& retry);
  void issue(Wave& wave, Cycle cycle, Cycle next_issue);
  void issue_plain(Wave& wave, Cycle cycle, Cycle next_issue);
  void issue_lone(Wave& wave, Cycle next_issue);
  void issue_watched_or_wide(Wave& wave, Cycle next_issue);
  void issue_any(Wave& wave, u32 warps, Cycle next_issue);
  void count_work(const Step& step, u32 ptx_count, u32 lanes) const;
  Stamp execute(Wave& wave, u32 warps, const WaveLanes& lanes, Stamp next);
  Stamp execute_control(Wave& wave, const WaveLanes& lanes, Stamp next);
  void time_results(Wave& wave);
  void time_in_pipe(Wave& wave, const Step& step, Cycle cycle);
  void pass_through_shared(Wave& wave, u32 warps);
  void occupy_pipe(size_t pipe, Throughput::Cost cost, Cycle cycle);
  Cycle free_at(size_t unit) const { return std::max(unit_free_at_[unit], unit_free_at_[shared_pipe_[unit]]); }
  void keep_busy(size_t unit, Cycle until) {
    unit_free_at_[unit] = until;
    busy_units_ |= 1U << unit;
  }
  void account_for_wait(const Wave& wave, Cycle cycle);
  void tell_of_issue(const Wave& wave, const WaveLanes& lanes) const;
  void tell_of_wait(const Wave& wave, Cycle cycle) const;
  template <class Visit>
  Cycle split_wait(const Wave& wave, Cycle cycle, Visit visit) const;

  void prepare(Wave& wave, Cycle next_issue);
  void await_operands(Wave& wave, Cycle next_issue);
  bool choose_step(Wave& wave) const;
  bool fetch(Wave& wave);
  void schedule(Wave& wave, Cycle next_issue);
  void suspend(Wave& wave, Wave::State state, Stall reason);

  const GpuConfig& config_;
  Core& core_;
  u32 index_, issue_width_;
  bool takes_short_cuts_ = false;  // waves are single warps, and nothing watches
  const Step* steps_ = nullptr;
  std::unique_ptr<WarpScheduler> policy_;

  WaveMask live_ = 0, running_ = 0, ready_ = 0, distant_ = 0;
  u32 busy_units_ = 0;  // those that may not be free yet
  u32 wanted_units_ = 0;
  std::array<WaveMask, isa::kUnitCount> wanting_{};
  std::array<Throughput, kPipeCount> pipes_;
  std::array<u8, isa::kUnitCount> shared_pipe_{};
  std::array<u16, kPipeCount> users_{};  // the units that occupy each pipe
  std::array<Cycle, isa::kUnitCount> unit_free_at_{};
  std::array<u32, isa::kUnitCount> queued_{};
  std::pmr::vector<Cycle> shared_queue_;  // when each of the last instructions for shared memory leaves
  u32 shared_queue_head_ = 0;
  const Wave* last_wave_ = nullptr;
  const Step* following_step_ = nullptr;  // after the last that issued
  Cycle accounted_ = 0;                   // cycles before this have been counted under a reason
  Stall last_suspension_ = Stall::Memory;
  u64 filled_slots_ = 0;
  std::array<WaveMask, kWheelSlots> wheel_{};  // the waves that become ready in each of the next cycles
  std::pmr::vector<Wave*> waves_;
  RegisterFile registers_;
};

}  // namespace warpline::arch
