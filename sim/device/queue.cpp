// Running a device's launches, side by side where the GPU allows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "arch/graphics/functional.h"
#include "isa/exec/functional.h"
#include "sim/device/state.h"
#include "sim/io/warning.h"

namespace warpline {

using arch::counters_by_name;

void Device::State::end(QueuedLaunch& queued, const Fault* fault) {
  if (queued.launch.progress) queued.launch.progress(queued.launch.grid.volume());
  const u64 overhead = queued.result.cycles - queued.result.kernel_cycles;
  ended.push_back({queued.tag, queued.result.start_cycle - overhead, fault ? std::optional(*fault) : std::nullopt});
  if (!fault && queued.options.is_counted) results.push_back(std::move(queued.result));
  queue.remove_if([&](const QueuedLaunch& each) { return &each == &queued; });
}

void Device::State::end_timed(QueuedLaunch& queued, const arch::LaunchResult& timed) {
  LaunchResult& result = queued.result;
  result.cycles = timed.cycles;
  result.kernel_cycles = timed.kernel_cycles;
  result.occupancy = public_occupancy(timed.occupancy);
  NamedCounts::Entries counters;
  counters.reserve(counters_by_name().size());
  for (const auto& [name, index] : counters_by_name()) counters.emplace_back(name, timed.counters.values[index]);
  result.counters = NamedCounts(std::move(counters));
  now = std::max(now, result.start_cycle + result.kernel_cycles);
  end(queued, nullptr);
}

// A GPU cannot go on without one of its launches, so it is replaced.
void Device::State::end_all_running(const Fault& fault) {
  if (gpu && !gpu->is_idle()) gpu.reset();
  while (true) {
    const auto running = std::ranges::find_if(queue, &QueuedLaunch::is_running);
    if (running == queue.end()) return;
    end(*running, &fault);
  }
}

bool Device::State::try_to_start(QueuedLaunch& queued) {
  isa::Launch& launch = queued.launch;
  const arch::LaunchOptions choices{queued.options.shared_carveout_kib, queued.options.cache_actions,
                                    queued.options.priority, l2_fetch_bytes, queued.options.pass.get()};
  if (queued.options.functional && gpu && !gpu->is_idle()) return false;
  prepare(queued);
  if (!queued.options.functional && !timed_gpu().can_start(launch, choices)) {
    if (std::ranges::any_of(observers, [](const auto& observer) { return !observer.second; }))
      warn_once("kernels of different streams run one at a time while they are profiled or checked");
    return false;
  }
  if (launch.progress) launch.progress(0);
  queued.result.start_cycle = now;
  queued.is_running = true;
  if (!queued.options.functional) {
    if (try_to_estimate(queued, choices)) return true;
    for (QueuedLaunch& each : queue) each.has_had_company |= each.is_running && !gpu->is_idle();
    gpu->start(launch, choices);
    return true;
  }
  if (gpu) gpu->flush();
  const u64 instructions = choices.pass ? arch::graphics::draw_functional(*choices.pass, launch, config())
                                        : isa::run_functional(launch, {&workers}).instructions;
  queued.result.counters = NamedCounts({{counters_by_name().find("core.ptx_warp_instructions")->first, instructions}});
  end(queued, nullptr);
  return true;
}

// A launch that may overlap another is timed.
bool Device::State::try_to_estimate(QueuedLaunch& queued, const arch::LaunchOptions& choices) {
  if (!queued.functional_program || queue.size() > 1) return false;
  const isa::Launch& launch = queued.launch;
  isa::Launch functional = launch;
  functional.program = queued.functional_program.get();
  functional.prepare();
  const arch::Occupancy occupancy = gpu->occupancy(launch, choices);
  const u64 overhead = gpu->launch_overhead(choices.cache_actions);
  const u64 wave = round_up(u64{config().cores} * occupancy.blocks_per_core, launch.blocks_per_cluster());
  const auto estimate = sampler->try_to_estimate({*gpu, config(), launch, functional, choices, wave});
  if (!estimate) return false;

  using sample::Figures;
  const auto whole = [](double value) { return static_cast<u64>(std::llround(value)); };
  const auto& [values, margins] = estimate->figures;
  if (launch.max_cycles && whole(values[Figures::kCycles]) > launch.max_cycles) {
    throw Fault(fmt::format("kernel {}: --max-cycles exceeded: it is estimated to take {} cycles", queued.result.name,
                            whole(values[Figures::kCycles])));
  }
  arch::LaunchResult timed{whole(values[Figures::kCycles]) + overhead, whole(values[Figures::kCycles]), occupancy};
  NamedCounts::Entries counter_margins;
  for (const auto& [name, index] : counters_by_name()) {
    timed.counters.values[index] = whole(values[Figures::kCounters + index]);
    if (const u64 margin = whole(margins[Figures::kCounters + index])) counter_margins.emplace_back(name, margin);
  }
  queued.result.estimate = {estimate->timed_blocks, whole(margins[Figures::kCycles]),
                            NamedCounts(std::move(counter_margins))};
  end_timed(queued, timed);
  return true;
}

// The most urgent first, and among equals the oldest. One that must wait holds back the rest, or it might starve.
void Device::State::start_due_launches() {
  while (ended.empty()) {
    QueuedLaunch* next = nullptr;
    for (QueuedLaunch& queued : queue) {
      if (queued.is_running || queued.due > now) continue;
      if (!next || queued.options.priority < next->options.priority) next = &queued;
    }
    if (!next || !try_to_start(*next)) return;
  }
}

void Device::State::run_cores(u64 until, bool has_more_work) {
  const auto may_yet_write = [&](const QueuedLaunch& queued) { return queued.is_running || queued.due > now; };
  const bool has_company = std::ranges::count_if(queue, may_yet_write) > 1;
  for (QueuedLaunch& queued : queue) queued.launch.host_may_write = has_more_work || has_company;
  const arch::Gpu::Progress progress = gpu->run_for(until - now);
  if (!gpu->is_idle()) now += progress.cycles;
  for (const auto& [launch, timed] : progress.ended) {
    QueuedLaunch& queued = *std::ranges::find(queue, launch, [](const QueuedLaunch& each) { return &each.launch; });
    if (sampler) sampler->after_timing(*launch, timed, !queued.has_had_company);
    end_timed(queued, timed);
  }
}

std::optional<EndedLaunch> Device::run_until(u64 cycle, bool has_more_work) {
  State& state = *state_;
  try {
    for (state.start_due_launches(); state.ended.empty() && state.now < cycle; state.start_due_launches()) {
      u64 until = cycle;
      for (const State::QueuedLaunch& queued : state.queue) {
        if (queued.due > state.now) until = std::min(until, queued.due);
      }
      if (state.gpu && !state.gpu->is_idle()) {
        state.run_cores(until, has_more_work);
      } else {
        state.now = until;
      }
    }
  } catch (const Fault& fault) {
    state.end_all_running(fault);
  } catch (...) {
    state.gpu.reset();
    for (const State::QueuedLaunch& queued : std::exchange(state.queue, {})) {
      if (queued.launch.progress) queued.launch.progress(queued.launch.grid.volume());
    }
    throw;
  }
  if (state.ended.empty()) return std::nullopt;
  EndedLaunch first = std::move(state.ended.front());
  state.ended.pop_front();
  return first;
}

void Device::abandon_launch(u64 tag) {
  State& state = *state_;
  const auto found = std::ranges::find(state.queue, tag, &State::QueuedLaunch::tag);
  if (found == state.queue.end()) return;
  if (std::exchange(found->is_running, false)) state.end_all_running(Fault("a kernel beside this one was abandoned"));
  found->options.is_counted = false;
  state.end(*found, nullptr);
}

u64 Device::now() const { return state_->now; }

}  // namespace warpline
