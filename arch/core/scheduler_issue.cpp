// What issuing an instruction does, and how the cycles before it are accounted for.
#include <utility>

#include "arch/core/cache_hints.h"
#include "arch/core/core.h"
#include "isa/exec/control.h"

namespace warpline::arch {

using isa::Kind;

void Scheduler::issue(Wave& wave, Cycle cycle, Cycle next_issue) {
  const Step& step = *wave.step;
  ready_ &= ~wave.bit;
  const auto unit = static_cast<u32>(step.unit);
  wanting_[unit] &= ~wave.bit;
  wanted_units_ ^= u32{wanting_[unit] == 0} << unit;
  ++counters()[Counter::WarpInstructions];
  if (!takes_short_cuts_) return issue_watched_or_wide(wave, next_issue);
  account_for_wait(wave, cycle);
  step.is_plain ? issue_plain(wave, cycle, next_issue) : issue_lone(wave, next_issue);
}

// As a constant, the mask of warps leaves no loops.
[[gnu::noinline, gnu::flatten]] void Scheduler::issue_lone(Wave& wave, Cycle next_issue) {
  issue_any(wave, 1, next_issue);
}

[[gnu::noinline, gnu::flatten]] void Scheduler::issue_watched_or_wide(Wave& wave, Cycle next_issue) {
  if (audience().present()) tell_of_wait(wave, now());
  account_for_wait(wave, now());
  issue_any(wave, wave.issuing, next_issue);
}

// What `issue_any` comes to for most instructions. The lanes' work comes last: the host seldom foresees where that call
// goes, and recovers while it finishes the timing.
void Scheduler::issue_plain(Wave& wave, Cycle cycle, Cycle next_issue) {
  const Step& step = *wave.step;
  const isa::Instruction& in = *step.in;
  isa::Warp& warp = wave.warps[0];
  if (warp.flow.steps_to_join() == 1) [[unlikely]] {
    return issue_lone(wave, next_issue);  // other lanes may run next
  }
  const LaneMask lanes = warp.lanes_for(in);
  count_work(step, in.ptx_count + (lanes ? in.ptx_count_if_taken : 0), std::popcount(lanes));
  time_in_pipe(wave, step, cycle);
  last_wave_ = &wave;
  following_step_ = &step + 1;
  wave.ready = step.hold ? Stamp(cycle + step.hold, Stall::Branch) : Stamp(next_issue, Stall::Dependency);
  warp.flow.next();
  wave.step = &step + 1;
  await_operands(wave, next_issue);
  if (lanes) in.execute(in, warp, lanes);
}

void Scheduler::count_work(const Step& step, u32 ptx_count, u32 lanes) const {
  Counters& count = counters();
  count[Counter::PtxWarpInstructions] += ptx_count;
  count[Counter::ThreadInstructions] += lanes;
  count[Counter::SingleOperations] += u64{lanes} * step.single_operations;
  count[Counter::DoubleOperations] += u64{lanes} * step.double_operations;
}

void Scheduler::issue_any(Wave& wave, u32 warps, Cycle next_issue) {
  const Step& step = *wave.step;
  const isa::Instruction& in = *step.in;
  WaveLanes lanes{};
  u32 ptx_count = 0, active = 0;
  for (const u32 warp : Bits(warps)) {
    lanes[warp] = wave.warps[warp].lanes_for(in);
    active += std::popcount(lanes[warp]);
    ptx_count += in.ptx_count + (lanes[warp] ? in.ptx_count_if_taken : 0);
  }
  if (step.releases && active && !std::exchange(wave.has_released, true)) {
    suspend(wave, Wave::State::Held, Stall::Fence);
    return core_.memory.fence(wave, false);
  }
  if (audience().present()) tell_of_issue(wave, lanes);
  wave.has_released = false;
  count_work(step, ptx_count, active);

  const Stamp next = execute(wave, warps, lanes, {next_issue, Stall::Dependency});
  last_wave_ = &wave;
  following_step_ = &step + 1;
  if (next.is_pending()) return suspend(wave, Wave::State::Held, next.reason());
  wave.ready = next;
  prepare(wave, next_issue);
}

// Returns when the wave can issue again, which is pending if something else will resume it.
Stamp Scheduler::execute(Wave& wave, u32 warps, const WaveLanes& lanes, Stamp next) {
  const Step& step = *wave.step;
  const isa::Instruction& in = *step.in;
  const bool any = lanes[0] | lanes[1];
  if (step.kind != Kind::Compute && step.kind <= Kind::Trap) return execute_control(wave, lanes, next);

  if (step.kind == Kind::Compute) {
    for (const u32 warp : Bits(warps)) {
      if (lanes[warp]) in.execute(in, wave.warps[warp], lanes[warp]);
    }
    time_results(wave);
    if (step.hold) next = {now() + step.hold, Stall::Branch};
  } else if (!any) {
    // The guard is applied in the unit, so the way there and back is not saved.
    if (in.is_access()) pass_through_shared(wave, 1);
  } else if (in.is_access()) {
    if (core_.memory.access(wave, lanes)) next = Stamp::pending(Stall::Fence);
  } else if (step.kind == Kind::CopyCommit) {
    wave.copies.commit();
  } else if (step.kind == Kind::Fence && reaches_beyond_block(in)) {
    core_.memory.fence(wave, true);
    next = Stamp::pending(Stall::Fence);
  } else if (step.kind == Kind::Fence) {
    next = {now() + config_.shared.latency, Stall::Fence};  // the core's own accesses are in order already
  } else if (step.kind == Kind::System) {
    constexpr Cycle kHostCallCycles = 64;
    core_.call_host(wave, lanes);
    island().send_here(*this, {.at = now() + kHostCallCycles, .number = wave.slot});
    next = Stamp::pending(Stall::Fence);
  }
  for (const u32 warp : Bits(warps)) wave.warps[warp].flow.next();
  return next;
}

// The host has made a wave's system call.
void Scheduler::receive(const Message& message) { resume(*waves_[message.number], {now(), Stall::Fence}); }

[[gnu::noinline]] Stamp Scheduler::execute_control(Wave& wave, const WaveLanes& lanes, Stamp next) {
  const Step& step = *wave.step;
  const isa::Instruction& in = *step.in;
  const auto following = static_cast<u32>(&step - steps_ + 1);
  time_results(wave);
  for (const u32 index : Bits<u32>(wave.issuing)) {
    isa::Warp& warp = wave.warps[index];
    if (step.kind == Kind::Sleep && lanes[index]) {
      constexpr u32 kLongestNanoseconds = 1'000'000;
      const u32 nanoseconds = std::min(warp.row(in.src[0])[std::countr_zero(lanes[index])], kLongestNanoseconds);
      next = later(next, {now() + 1 + static_cast<Cycle>(nanoseconds * config_.clock_mhz / 1000), Stall::Sleep});
    }
    const isa::Step outcome = isa::step_control(in, warp, lanes[index]);
    if (outcome == isa::Step::Waiting) counters()[Counter::PtxWarpInstructions] -= in.ptx_count + in.ptx_count_if_taken;
    if (outcome == isa::Step::Yielded) {
      policy_->yielded(wave.slot);
      wave.favoured = 0b10 >> index;
    }
    if (!in.ends_block() || !warp.flow.can_run()) continue;
    const u32 delay = warp.flow.pc() == following ? config_.core.branch_latency : step.latency;
    next = later(next, {now() + delay, Stall::Branch});
  }
  if (step.kind == Kind::Barrier || wave.warps[0].block->released) next = later(next, core_.count_arrival(wave));
  return next;
}

void Scheduler::time_results(Wave& wave) {
  const Step& step = *wave.step;
  if (step.unit == isa::Unit::Shared) return pass_through_shared(wave, std::popcount(wave.issuing));
  time_in_pipe(wave, step, now());
}

void Scheduler::time_in_pipe(Wave& wave, const Step& step, Cycle cycle) {
  const auto unit = static_cast<size_t>(step.unit);
  occupy_pipe(unit, step.cost, cycle);
  if (step.shared_pipe_cost) occupy_pipe(shared_pipe_[unit], step.shared_pipe_cost, cycle);
  const bool follows = (last_wave_ == &wave) & (following_step_ == &step);
  const u32 collecting = registers_.collect(step.bank_reads[follows], wave.slot, cycle);
  wave.set_results(step, {cycle + step.latency + collecting, Stall::Dependency});
}

void Scheduler::pass_through_shared(Wave& wave, u32 warps) {
  const auto [start, ready] = core_.shared.exchange(warps);
  queued_for_shared(start);
  wave.set_results(*wave.step, {ready, Stall::SharedMemory});
}

void Scheduler::occupy_pipe(size_t pipe, Throughput::Cost cost, Cycle cycle) {
  pipes_[pipe].reserve(cycle, cost);
  const Cycle until = unit_free_at_[pipe] = pipes_[pipe].free_at();
  busy_units_ |= users_[pipe] & all_if(until > cycle + (issue_width_ == 1));
}

// Calls `visit(from, until, reason)` for the cycles since the last issue, and for this one. Returns the end of them.
template <class Visit>
Cycle Scheduler::split_wait(const Wave& wave, Cycle cycle, Visit visit) const {
  Cycle from = accounted_;
  if (from > cycle) return from;
  const auto lasts_until = [&](Cycle until, Stall reason) { visit(std::exchange(from, until), until, reason); };
  lasts_until(std::max(wave.ready.cycle(), from), wave.ready.reason());
  lasts_until(std::max(registers_.free_at(), from), Stall::RegisterBanks);
  lasts_until(cycle, wave.step->unit >= isa::Unit::Shared ? Stall::MemoryQueue : Stall::Pipe);
  lasts_until(cycle + 1, Stall::Issued);
  return from;
}

void Scheduler::account_for_wait(const Wave& wave, Cycle cycle) {
  Counters& count = counters();
  accounted_ = split_wait(wave, cycle, [&](Cycle from, Cycle until, Stall reason) { count[reason] += until - from; });
}

[[gnu::noinline]] void Scheduler::tell_of_wait(const Wave& wave, Cycle cycle) const {
  split_wait(wave, cycle, [&](Cycle from, Cycle until, Stall reason) {
    if (from == until) return;
    audience().tell(&Observer::scheduled,
                    SchedulerEvent{audience().in_launch(from), until - from, core_.id, index_, reason, *wave.step->in});
  });
}

[[gnu::noinline]] void Scheduler::tell_of_issue(const Wave& wave, const WaveLanes& lanes) const {
  for (const u32 warp : Bits<u32>(wave.issuing)) {
    audience().tell(&Observer::issued,
                    IssueEvent{audience().in_launch(now()), index_, wave.warps[warp], *wave.step->in, lanes[warp],
                               audience().in_launch(wave.ready.cycle()), wave.ready.reason()});
  }
}

}  // namespace warpline::arch
