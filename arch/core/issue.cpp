// What issuing an instruction does, and how the cycles before it are accounted for.
#include <utility>

#include "arch/core/cache_control.h"
#include "arch/core/scheduler.h"
#include "isa/exec/control.h"

namespace warpline::arch {

using isa::Kind;

// `next_issue` is the first cycle in which the scheduler can issue again.
void Scheduler::issue(Wave& wave, Cycle next_issue) {
  const DecodedInstruction& decoded = *wave.next;
  const isa::Instruction& in = *decoded.in;
  partition().count_for(wave.launch);
  Counters& count = counters();
  ++count[Counter::WarpInstructions];
  ++count[decoded.unit];
  account_for_cycle(wave, Stall::Issued);

  WaveLanes lanes{};
  u32 ptx_count = 0, active = 0;
  for (const u32 warp : Bits<u32>(wave.issuing)) {
    lanes[warp] = wave.warps[warp].lanes_for(in);
    active += std::popcount(lanes[warp]);
    ptx_count += in.ptx_count + (lanes[warp] ? in.ptx_count_if_taken : 0);
  }
  if (decoded.has_prelude && active && issue_prelude(wave, next_issue)) return;
  if (observers().any()) notify_issue(wave, lanes);
  count[Counter::PtxWarpInstructions] += ptx_count;
  count[Counter::ThreadInstructions] += active;
  count[Counter::SingleOperations] += u64{active} * decoded.single_operations;
  count[Counter::DoubleOperations] += u64{active} * decoded.double_operations;

  const ReadyCycle next = execute(wave, lanes, {next_issue, Stall::Dependency});
  last_wave_ = &wave;
  following_ = &decoded + 1;
  if (next.is_pending()) return suspend(wave, Wave::State::Held, next.reason());
  wave.ready = next;
  prepare(wave, next_issue);
}

// Returns whether this issue went on what must come before the instruction, which will then issue again.
[[gnu::noinline]] bool Scheduler::issue_prelude(Wave& wave, Cycle next_issue) {
  bool gathers = false;
  for (const u32 index : Bits<u32>(wave.issuing)) {
    if (!isa::lacks_lanes(*wave.next->in, wave.warps[index])) continue;
    isa::wait_for_warp(wave.warps[index]);
    gathers = true;
  }
  if (gathers) {
    wave.ready = {now() + config_.core.branch_latency, Stall::Branch};
    prepare(wave, next_issue);
    return true;
  }
  if (wave.next->in->effects.accumulates_late) warpgroup->issue(wave);
  wave.has_released = wave.next->releases && !wave.has_released;
  if (!wave.has_released) return false;
  suspend(wave, Wave::State::Held, Stall::Fence);
  memory->fence(wave, false);
  return true;
}

// These three return when the wave can issue again, which is pending if something else will resume it.
ReadyCycle Scheduler::execute(Wave& wave, const WaveLanes& lanes, ReadyCycle next) {
  const DecodedInstruction& decoded = *wave.next;
  if (decoded.kind != Kind::Compute)
    return decoded.kind <= Kind::Trap ? execute_control(wave, lanes, next) : execute_memory(wave, lanes, next);
  time_results(wave);
  for (const u32 index : Bits<u32>(wave.issuing)) {
    isa::Warp& warp = wave.warps[index];
    if (lanes[index]) decoded.in->execute(*decoded.in, warp, lanes[index]);
    warp.flow.next();
  }
  return decoded.hold ? ReadyCycle(now() + decoded.hold, Stall::Branch) : next;
}

[[gnu::noinline]] ReadyCycle Scheduler::execute_control(Wave& wave, const WaveLanes& lanes, ReadyCycle next) {
  const DecodedInstruction& decoded = *wave.next;
  const isa::Instruction& in = *decoded.in;
  time_results(wave);
  for (const u32 index : Bits<u32>(wave.issuing)) {
    isa::Warp& warp = wave.warps[index];
    if (decoded.kind == Kind::Sleep && lanes[index]) {
      constexpr u32 kLongestNanoseconds = 1'000'000;
      const u32 nanoseconds = std::min(warp.row(in.src[0])[std::countr_zero(lanes[index])], kLongestNanoseconds);
      next = later(next, {now() + 1 + static_cast<Cycle>(nanoseconds * config_.clock_mhz / 1000), Stall::Sleep});
    }
    const LaneMask before = warp.flow.active();
    const isa::Step outcome = isa::step_control(in, warp, lanes[index]);
    if (outcome == isa::Step::Waiting) counters()[Counter::PtxWarpInstructions] -= in.ptx_count + in.ptx_count_if_taken;
    if (outcome == isa::Step::Done && decoded.kind == Kind::ClusterBarrier && in.has("acquire")) ordering->acquire();
    if (outcome == isa::Step::Yielded) {
      policy_->yielded(wave.slot);
      wave.favoured = 0b10 >> index;
    }
    if ((decoded.kind == Kind::Branch || decoded.kind == Kind::Yield) && (before & ~warp.flow.active()))
      next = later(next, {now() + config_.core.divergence_latency, Stall::Branch});
    if (!in.ends_block() || !warp.flow.can_run()) continue;
    const u32 delay = warp.flow.pc() == decoded.pc + 1 ? config_.core.branch_latency : decoded.latency;
    next = later(next, {now() + delay, Stall::Branch});
  }
  if (decoded.kind == Kind::Barrier || (decoded.kind == Kind::ClusterBarrier && in.has("arrive")) ||
      wave.warps[0].block->released)
    next = later(next, core->count_arrival(wave));
  return next;
}

[[gnu::noinline]] ReadyCycle Scheduler::execute_memory(Wave& wave, const WaveLanes& lanes, ReadyCycle next) {
  const isa::Instruction& in = *wave.next->in;
  if (!(lanes[0] | lanes[1])) {
    // The guard is applied in the unit, so the way there and back is not saved.
    if (in.is_access()) pass_through_shared(wave, 1);
  } else if (in.is_access()) {
    if (memory->issue(wave, lanes))
      next = ReadyCycle::pending(wave.next->uses_mbarrier ? Stall::Mbarrier : Stall::Fence);
  } else if (in.kind == Kind::CopyCommit) {
    wave.copies.commit();
  } else if (in.kind == Kind::ProductCommit) {
    wave.products.commit();
  } else if (in.kind == Kind::BulkCommit) {
    wave.bulk_reads.commit();
    wave.bulk_writes.commit();
  } else if (in.kind == Kind::Bulk) {
    if (tma->issue(wave, lanes[0])) next = ReadyCycle::pending(Stall::MemoryQueue);
  } else if (in.kind == Kind::Fence) {
    next = execute_fence(wave);
  } else if (in.kind == Kind::System) {
    constexpr Cycle kHostCallCycles = 64;
    core->call_host(wave, lanes);
    partition().send_here(*this, now() + kHostCallCycles, wave.slot);
    next = ReadyCycle::pending(Stall::Fence);
  }
  for (const u32 warp : Bits<u32>(wave.issuing)) wave.warps[warp].flow.next();
  return next;
}

ReadyCycle Scheduler::execute_fence(Wave& wave) {
  const isa::Instruction& in = *wave.next->in;
  if (in.has("tensormap::generic") && in.has("acquire")) tma->forget_maps();
  if (reaches_beyond_block(in)) {
    memory->fence(wave, true);
    return ReadyCycle::pending(Stall::Fence);
  }
  // The core's own accesses are in order already.
  return {in.is("fence.proxy") ? mbarriers->fence() : now() + config_.shared.latency, Stall::Fence};
}

// The host has made a wave's system call.
void Scheduler::receive(const Message& message) { resume(*waves_[message.payload], {now(), Stall::Fence}); }

void Scheduler::time_results(Wave& wave) {
  const DecodedInstruction& decoded = *wave.next;
  if (decoded.unit == isa::Unit::Shared) return pass_through_shared(wave, std::popcount(wave.issuing));
  units_.occupy_pipe(decoded, now());
  // Straight after the instruction before it, some operands are still in the reuse latches.
  const bool follows = (last_wave_ == &wave) & (following_ == &decoded);
  const auto [delay, free_at] = registers->collect(decoded.bank_reads[follows], wave.slot);
  collector_free_at_ = free_at;
  wave.scoreboard.set_results(decoded, {now() + decoded.latency + delay, Stall::Dependency});
}

[[gnu::noinline]] void Scheduler::pass_through_shared(Wave& wave, u32 warps) {
  const auto [start, ready] = shared_memory->exchange(warps);
  units_.enter_shared_queue(start);
  wave.scoreboard.set_results(*wave.next, {ready, Stall::SharedMemory});
}

// This cycle is counted under `outcome`, and those since the last that was counted under what has held up this wave.
void Scheduler::account_for_cycle(const Wave& wave, Stall outcome) {
  const Cycle cycle = now();
  if (accounted_ > cycle) return;
  const std::array<Cycle, 5> bounds{accounted_, std::max(wave.ready.cycle(), accounted_),
                                    std::max({collector_free_at_, wave.ready.cycle(), accounted_}), cycle, cycle + 1};
  const std::array reasons{wave.ready.reason(), Stall::RegisterBanks,
                           wave.next->unit >= isa::Unit::Shared ? Stall::MemoryQueue : Stall::Pipe, outcome};
  accounted_ = cycle + 1;
  Counters& count = counters();
  for (size_t i = 0; i < reasons.size(); ++i) count[reasons[i]] += bounds[i + 1] - bounds[i];
  for (size_t i = 0; observers().any() && i < reasons.size(); ++i) {
    if (bounds[i] == bounds[i + 1]) continue;
    observers().notify(&Observer::scheduled, SchedulerEvent{observers().in_launch(bounds[i]), bounds[i + 1] - bounds[i],
                                                            core_id_, index_, reasons[i], *wave.next->in});
  }
}

[[gnu::noinline]] void Scheduler::notify_issue(const Wave& wave, const WaveLanes& lanes) const {
  const auto written_at = [&](isa::Operand operand) -> std::optional<Cycle> {
    const ReadyCycle ready = wave.scoreboard.at(scoreboard_entry(operand, wave.kernel->launch.program->register_rows));
    return ready.is_pending() ? std::nullopt : std::optional(observers().in_launch(ready.cycle()));
  };
  const auto could_issue = [&](const isa::Warp& other) {
    const std::optional<u32> slot = slot_of({.core = other.core, .warp = other.slot});
    return slot && (ready_ & wave_bit(*slot)) &&
           units_.free_at(static_cast<size_t>(waves_[*slot]->next->unit)) <= now();
  };
  for (const u32 warp : Bits<u32>(wave.issuing)) {
    observers().notify(
        &Observer::issued,
        IssueEvent{observers().in_launch(now()), index_, wave.warps[warp], *wave.next->in, lanes[warp],
                   observers().in_launch(wave.ready.cycle()), wave.ready.reason(), written_at, could_issue});
  }
}

}  // namespace warpline::arch
