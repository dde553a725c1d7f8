// When waves are ready, and which of them issues. issue.cpp has what issuing does.
#include "arch/core/scheduler.h"

#include <fmt/format.h>

#include <utility>

namespace warpline::arch {
namespace {

constexpr size_t kPolicyBytes = 192;  // about what the usual ones use

[[noreturn, gnu::noinline]] void refuse_pick(const CoreConfig& core) {
  throw InputError("the warp scheduler " + quote(core.scheduler) + " picked a wave that was not ready");
}

}  // namespace

Scheduler::Scheduler(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment)
    : Module(name, partition),
      config_(environment.gpu()),
      core_id_(environment.instance() / config_.core.schedulers),
      index_(environment.instance() % config_.core.schedulers),
      issue_width_(config_.core.issue_width),
      guard_latency_(config_.core.guard_latency),
      policy_(Registry<WarpScheduler>::make(config_.core.scheduler, config_.core, environment)),
      units_(config_, counters(), local_arena()),
      waves_(divide_up(config_.core.max_warps, config_.core.schedulers), &local_arena()) {
  policy_->attach(*this);
  local_arena().warm_too(policy_.get(), kPolicyBytes);
}

void Scheduler::start(Wave& wave, Cycle at) {
  if (!live_) accounted_ = std::max(accounted_, now());
  waves_[wave.slot] = &wave;
  if (last_wave_ == &wave) last_wave_ = nullptr;
  wave.bit = wave_bit(wave.slot);
  wave.ready = {at, live_ ? last_suspension_ : Stall::Fetch};
  live_ |= wave.bit;
  policy_->started(wave.slot);
  resume(wave, wave.ready);
}

[[gnu::noinline, gnu::flatten]] void Scheduler::resume(Wave& wave, ReadyCycle at) {
  wave.ready = later(later(wave.ready, at), {now() + 1, at.reason()});
  prepare(wave, 0);
  if (wave.state == Wave::State::Scheduled) wake_at(std::min(wave.ready.cycle(), now() + kWheelSlots - 1));
}

[[gnu::flatten]] void Scheduler::tick() {
  const Cycle cycle = now();
  filled_slots_ &= ~(u64{1} << cycle % kWheelSlots);
  const WaveMask due = std::exchange(wheel_[cycle % kWheelSlots], 0);
  ready_ |= due & ~distant_;
  for (const u32 slot : Bits(due & distant_)) {
    distant_ &= ~wave_bit(slot);
    schedule(*waves_[slot], cycle);
  }

  Cycle retry = issue_ready_waves();
  if (filled_slots_)
    retry = std::min(retry, cycle + std::countr_zero(std::rotr(filled_slots_, static_cast<int>(cycle % kWheelSlots))));
  if (retry != kNever) wake_at(retry);
}

// Returns when the waves that are still ready should be looked at again.
Cycle Scheduler::issue_ready_waves() {
  const Cycle cycle = now();
  Cycle retry = kNever;
  for (u32 left = issue_width_; left > 0 && ready_; --left) {
    const WaveMask candidates = eligible(retry);
    if (!candidates) break;
    retry = cycle + 1;
    const u32 slot = policy_->pick(candidates, running_);
    if (slot == WarpScheduler::kNone) {
      throttle(candidates);
      break;
    }
    if (slot >= 64 || !(candidates & wave_bit(slot))) refuse_pick(config_.core);
    Wave& wave = *waves_[slot];
    const auto unit = static_cast<u32>(wave.next->unit);
    ready_ &= ~wave.bit;
    wanting_[unit] &= ~wave.bit;
    wanted_units_ ^= u32{wanting_[unit] == 0} << unit;
    issue(wave, left > 1 ? cycle : cycle + 1);
    if (!(ready_ & ~wanting_[unit])) retry = std::max(retry, units_.free_at(unit));
  }
  return ready_ ? retry : kNever;
}

// The ready waves whose unit is free. `retry` is lowered to when one of the others' will be.
WaveMask Scheduler::eligible(Cycle& retry) {
  if (collector_free_at_ > now()) {
    retry = std::min(retry, collector_free_at_);
    return 0;
  }
  WaveMask waves = ready_;
  for (const u32 unit : Bits(units_.maybe_busy() & wanted_units_)) {
    const Cycle until = units_.free_at(unit);
    if (until <= now()) {
      units_.note_free(unit);
    } else if (wanting_[unit] & ready_) {
      waves &= ~wanting_[unit];
      retry = std::min(retry, until);
    }
  }
  return waves;
}

// A policy may throttle for as long as a wave that it prefers is waiting, or while the rest of the core works. If all
// its waves wait only for it, and the core has been still for long, it will never issue.
[[gnu::noinline]] void Scheduler::throttle(WaveMask candidates) {
  constexpr u64 kPatience = 100'000;
  account_for_cycle(*waves_[std::countr_zero(candidates)], Stall::Throttled);
  const u64 issued = counters()[Counter::WarpInstructions];
  bool is_stuck = std::exchange(issued_at_last_throttle_, issued) == issued;
  for (const u32 slot : Bits(is_stuck ? live_ & ~candidates : 0)) {
    if (waves_[slot]->state == Wave::State::AtBarrier) continue;
    is_stuck = false;
    break;
  }
  idle_throttles_ = is_stuck ? idle_throttles_ + 1 : 0;
  if (idle_throttles_ < kPatience) return;
  throw InputError(fmt::format("the warp scheduler {} has issued nothing on core {} for {} cycles, with {} waves ready",
                               quote(config_.core.scheduler), core_id_, kPatience, std::popcount(candidates)));
}

// Finds the wave's next instruction, and works out when it can issue. `wave.ready` is the earliest that may be.
void Scheduler::prepare(Wave& wave, Cycle next_issue) {
  if (!choose_instruction(wave)) return stop(wave);
  const DecodedInstruction& next = *wave.next;
  if ((next.code_line != wave.code_line || next.constant_line) && !fetch(wave)) return;
  for (u32 i = 0; i < DecodedInstruction::kFewEntries; ++i)
    host_prefetch(wave.registers + next.entries[i], sizeof(Row));
  ReadyCycle ready = later(wave.ready, wave.scoreboard.operands_ready(next));
  if (next.awaits_groups) ready = later(ready, wave.when_groups_end());
  if (ready.is_pending()) return suspend(wave, Wave::State::Loading, ready.reason());

  wave.ready = later(ready, wave.scoreboard.guard_ready(next, guard_latency_));
  wave.state = Wave::State::Scheduled;
  running_ |= wave.bit;
  wanting_[static_cast<size_t>(next.unit)] |= wave.bit;
  wanted_units_ |= 1U << static_cast<u32>(next.unit);
  schedule(wave, next_issue);
}

// Two warps that have parted meet again soonest if the one that is behind goes first.
bool Scheduler::choose_instruction(Wave& wave) const {
  const isa::Flow &first = wave.warps.front().flow, &second = wave.warps.back().flow;
  u32 issuing = first.can_run();
  if (wave.warp_count == 2) {
    issuing |= second.can_run() << 1;
    if (issuing == 0b11 && first.pc() != second.pc()) {
      issuing = wave.favoured ? wave.favoured : first.pc() < second.pc() ? 0b01 : 0b10;
    } else {
      wave.favoured = 0;
    }
  }
  wave.issuing = issuing;
  if (issuing) wave.next = wave.code + (issuing & 1 ? first.pc() : second.pc());
  return issuing;
}

// None of the wave's lanes can run: they wait for other waves, or have all exited.
[[gnu::noinline]] void Scheduler::stop(Wave& wave) {
  const bool exited = wave.warps[0].flow.done() && (wave.warp_count == 1 || wave.warps[1].flow.done());
  if (!exited) {
    suspend(wave, Wave::State::AtBarrier, Stall::Barrier);
    return policy_->reached_barrier(wave.slot);
  }
  suspend(wave, Wave::State::Ending, last_suspension_);
  if (live_ & wave.bit) policy_->ended(wave.slot);
  live_ &= ~wave.bit;
  if (wave.loads_in_flight == 0) core->wave_ended(wave);
}

[[gnu::noinline]] bool Scheduler::fetch(Wave& wave) {
  const auto arrives = [&](sc_core::sc_port<FetchPort>& unit, u32& last, u32 line) {
    if (line == 0 || std::exchange(last, line) == line) return true;
    const ReadyCycle ready = unit->fetch(wave, line);
    if (ready.is_pending()) suspend(wave, Wave::State::Held, ready.reason());
    if (!ready.is_pending()) wave.ready = later(wave.ready, ready);
    return !ready.is_pending();
  };
  return arrives(instructions, wave.code_line, wave.next->code_line) &&
         arrives(constants, wave.constant_line, wave.next->constant_line);
}

void Scheduler::schedule(Wave& wave, Cycle next_issue) {
  if (wave.ready.cycle() <= next_issue) {
    ready_ |= wave.bit;
    return;
  }
  const Cycle at = std::min(wave.ready.cycle(), now() + kWheelSlots - 1);
  if (at < wave.ready.cycle()) distant_ |= wave.bit;
  wheel_[at % kWheelSlots] |= wave.bit;
  filled_slots_ |= u64{1} << at % kWheelSlots;
}

void Scheduler::suspend(Wave& wave, Wave::State state, Stall reason) {
  wave.state = state;
  running_ &= ~wave.bit;
  last_suspension_ = reason;
}

void Scheduler::left_queue(isa::Unit unit) {
  if (units_.leave_queue(unit, now()) && (wanting_[static_cast<size_t>(unit)] & ready_)) wake_at(now() + 1);
}

// A core's waves are dealt to its schedulers in turn.
std::optional<u32> Scheduler::slot_of(const Request& request) const {
  const u32 wave = request.warp / config_.core.warps_per_wave;
  if (request.core != core_id_ || request.warp == isa::kNowhere || wave % config_.core.schedulers != index_) return {};
  return wave / config_.core.schedulers;
}

void Scheduler::host_prefetch_tick() {
  for (const u32 slot : Bits(running_)) {
    const Wave& wave = *waves_[slot];
    for (u32 i = 0; i < DecodedInstruction::kFewEntries; ++i)
      host_prefetch(wave.registers + wave.next->entries[i], sizeof(Row));
  }
}

}  // namespace warpline::arch
