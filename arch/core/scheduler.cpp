// When waves are ready, and which of them issues. scheduler_issue.cpp has what issuing does.
#include "arch/core/scheduler.h"

#include <numeric>
#include <utility>

#include "arch/core/core.h"

namespace warpline::arch {
namespace {

constexpr size_t kPolicyBytes = 192;  // about what the built-in ones use

[[noreturn, gnu::noinline]] void refuse_pick(const CoreConfig& core) {
  throw InputError("the warp scheduler " + quote(core.scheduler) + " picked a wave that was not ready");
}

}  // namespace

Scheduler::Scheduler(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, Core& core,
                     u32 index)
    : Module(name, island),
      config_(config),
      core_(core),
      index_(index),
      issue_width_(config.core.issue_width),
      policy_(Registry<WarpScheduler>::make(config.core.scheduler, config.core)),
      shared_queue_(config.load_store.queue, &quarters()),
      waves_(divide_up(config.core.max_warps, config.core.schedulers), &quarters()),
      registers_("register_file", island, config.registers) {
  quarters().annex(policy_.get(), kPolicyBytes);
  std::iota(shared_pipe_.begin(), shared_pipe_.end(), 0);
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    const auto other =
        static_cast<size_t>(std::ranges::find(kPipeNames, config.pipes[pipe].shares) - kPipeNames.begin());
    shared_pipe_[pipe] = other < kPipeCount ? other : pipe;
    users_[pipe] |= 1 << pipe;
    users_[shared_pipe_[pipe]] |= 1 << pipe;
  }
}

void Scheduler::begin_launch(const Job& job) {
  steps_ = job.steps.data();
  takes_short_cuts_ = config_.core.warps_per_wave == 1 && !audience().present();
}

void Scheduler::start(Wave& wave, Cycle at) {
  if (!live_) accounted_ = std::max(accounted_, now());
  waves_[wave.slot] = &wave;
  wave.bit = wave_bit(wave.slot);
  wave.ready = {at, live_ ? last_suspension_ : Stall::Fetch};
  live_ |= wave.bit;
  policy_->started(wave.slot);
  resume(wave, wave.ready);
}

[[gnu::noinline]] void Scheduler::resume(Wave& wave, Stamp at) {
  wave.ready = later(later(wave.ready, at), {now() + 1, at.reason()});
  prepare(wave, 0);
  if (wave.state == Wave::State::Scheduled) wake_at(std::min(wave.ready.cycle(), now() + kWheelSlots - 1));
}

void Scheduler::expect_tick() {
  for (const u32 slot : Bits(running_)) {
    const Wave& wave = *waves_[slot];
    for (const u32 place : wave.step->first_places) prefetch(wave.warps[0].banks[0] + place, sizeof(Row));
  }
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

  // Most schedulers issue one at a time, and get code that has no loop.
  Cycle retry = issue_width_ == 1 ? issue_up_to(1, cycle) : issue_up_to(issue_width_, cycle);
  if (filled_slots_)
    retry = std::min(retry, cycle + std::countr_zero(std::rotr(filled_slots_, static_cast<int>(cycle % kWheelSlots))));
  if (retry != kNever) wake_at(retry);
}

// Returns when the waves that are still ready should be looked at again.
Cycle Scheduler::issue_up_to(u32 width, Cycle cycle) {
  Cycle retry = kNever;
  for (u32 left = width; left > 0 && ready_; --left) {
    const WaveMask candidates = eligible(cycle, retry);
    if (!candidates) break;
    retry = cycle + 1;
    const u32 slot = policy_->pick(candidates, running_);
    if (slot == WarpScheduler::kNone) break;
    if (slot >= 64 || !(candidates & wave_bit(slot))) refuse_pick(config_.core);
    const auto unit = static_cast<size_t>(waves_[slot]->step->unit);
    issue(*waves_[slot], cycle, left > 1 ? cycle : cycle + 1);
    if (!(ready_ & ~wanting_[unit])) retry = std::max(retry, free_at(unit));
  }
  return ready_ ? retry : kNever;
}

// The ready waves whose unit is free. `retry` is lowered to when one of the others' will be.
WaveMask Scheduler::eligible(Cycle cycle, Cycle& retry) {
  if (registers_.free_at() > cycle) {
    retry = std::min(retry, registers_.free_at());
    return 0;
  }
  WaveMask waves = ready_;
  for (const u32 unit : Bits(busy_units_ & wanted_units_)) {
    const Cycle until = free_at(unit);
    if (until <= cycle) {
      busy_units_ ^= 1U << unit;
    } else if (wanting_[unit] & ready_) {
      waves &= ~wanting_[unit];
      retry = std::min(retry, until);
    }
  }
  return waves;
}

// Finds the wave's next instruction, and works out when it can issue. `wave.ready` is the earliest that may be.
[[gnu::noinline, gnu::flatten]] void Scheduler::prepare(Wave& wave, Cycle next_issue) {
  if (!choose_step(wave)) {
    const bool exited = wave.warps[0].flow.done() && (wave.warp_count == 1 || wave.warps[1].flow.done());
    if (!exited) return suspend(wave, Wave::State::AtBarrier, Stall::Barrier);
    suspend(wave, Wave::State::Ending, last_suspension_);
    live_ &= ~wave.bit;
    if (wave.loads_in_flight == 0) core_.wave_ended(wave);
    return;
  }
  await_operands(wave, next_issue);
}

void Scheduler::await_operands(Wave& wave, Cycle next_issue) {
  const Step& step = *wave.step;
  if ((step.code_line != wave.code_line || step.constant_line) && !fetch(wave)) return;
  Stamp ready = wave.ready;
  const auto await = [&, rows = wave.warps[0].banks[0], scoreboard = wave.scoreboard](u32 place) {
    ready = later(ready, scoreboard[place]);
    prefetch(rows + place, sizeof(Row));
  };
  for (const u32 place : step.first_places) await(place);
  for (u32 i = Step::kFewPlaces; i < step.place_count; ++i) await(step.places[i]);
  if (step.kind == isa::Kind::CopyWait) ready = later(ready, wave.copies.when_at_most(step.in->immediate));
  if (ready.is_pending()) return suspend(wave, Wave::State::Loading, ready.reason());

  if (step.guard_place) {
    const Stamp guard = wave.scoreboard[step.guard_place];
    ready = later(ready, {guard.cycle() + config_.core.guard_latency, guard.reason()});
  }
  wave.ready = ready;
  wave.state = Wave::State::Scheduled;
  running_ |= wave.bit;
  wanting_[static_cast<size_t>(step.unit)] |= wave.bit;
  wanted_units_ |= 1U << static_cast<u32>(step.unit);
  schedule(wave, next_issue);
}

// Two warps that have parted meet again soonest if the one that is behind goes first.
bool Scheduler::choose_step(Wave& wave) const {
  const isa::Flow &first = wave.warps.front().flow, &second = wave.warps.back().flow;
  if (wave.warp_count == 1 && first.can_run()) {
    wave.issuing = 1;
    wave.step = &steps_[first.pc()];
    return true;
  }
  wave.issuing = first.can_run() | (wave.warp_count == 2 && second.can_run()) << 1;
  if (wave.issuing == 0b11 && first.pc() != second.pc()) {
    wave.issuing = wave.favoured ? wave.favoured : first.pc() < second.pc() ? 0b01 : 0b10;
  } else {
    wave.favoured = 0;
  }
  if (wave.issuing) wave.step = &steps_[wave.issuing & 1 ? first.pc() : second.pc()];
  return wave.issuing;
}

[[gnu::noinline]] bool Scheduler::fetch(Wave& wave) {
  const auto arrives = [&](FetchUnit& unit, u32& last, u32 line) {
    if (line == 0 || std::exchange(last, line) == line || unit.holds(line)) return true;
    const Stamp ready = unit.fetch(wave, line);
    if (ready.is_pending()) suspend(wave, Wave::State::Held, ready.reason());
    if (!ready.is_pending()) wave.ready = later(wave.ready, ready);
    return !ready.is_pending();
  };
  return arrives(core_.instructions, wave.code_line, wave.step->code_line) &&
         arrives(core_.constants, wave.constant_line, wave.step->constant_line);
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

void Scheduler::entered_queue(isa::Unit unit) {
  const auto index = static_cast<size_t>(unit);
  if (++queued_[index] == config_.load_store.queue) keep_busy(index, kNever);
}

void Scheduler::left_queue(isa::Unit unit) {
  const auto index = static_cast<size_t>(unit);
  if (queued_[index]-- < config_.load_store.queue) return;
  keep_busy(index, now() + 1);
  if (wanting_[index] & ready_) wake_at(now() + 1);
}

void Scheduler::queued_for_shared(Cycle leaves_at) {
  shared_queue_[shared_queue_head_] = leaves_at;
  if (++shared_queue_head_ == shared_queue_.size()) shared_queue_head_ = 0;
  keep_busy(static_cast<size_t>(isa::Unit::Shared), shared_queue_[shared_queue_head_]);
}

}  // namespace warpline::arch
