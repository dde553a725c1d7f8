#include "arch/core/memory_pipeline.h"

#include "arch/core/scheduler.h"

namespace warpline::arch {
namespace {

using isa::Kind;
using isa::Space;
using isa::Unit;

bool has_results(const isa::Instruction& in) { return !in.dst.empty() || in.kind == Kind::Copy; }
Stall reason_for(const Step& step) { return step.unit == Unit::Constant ? Stall::Constant : Stall::Memory; }

Priority policy_of(const isa::Instruction& in, const isa::Warp& warp, LaneMask lanes) {
  if (!in.has("L2::cache_hint")) return Priority::Normal;
  const u32 policy = warp.row(in.src.back())[std::countr_zero(lanes)];
  return policy == 1 ? Priority::EvictFirst : policy == 2 ? Priority::EvictLast : Priority::Normal;
}

}  // namespace

MemoryPipeline::MemoryPipeline(Island& island, const GpuConfig& config, u32 core, SharedMemory& shared)
    : Part(island),
      load_store(island, config, Unit::Memory, core, *this, shared),
      texture(island, config, Unit::Texture, core, *this, shared),
      constant(island, config, Unit::Constant, core, *this, shared),
      config_(config),
      shared_(shared) {}

void MemoryPipeline::begin_launch(const Job& job) {
  job_ = &job;
  for (AccessUnit* unit : {&load_store, &texture, &constant}) unit->begin_launch(job);
}

void MemoryPipeline::stop_borrowing(BlockRange blocks) {
  for (AccessUnit* unit : {&load_store, &texture}) unit->stop_borrowing(blocks);
  for (WaveAccess& access : accesses_.all()) access.is_delivered = false;  // its tickets may bring other bytes
}

[[gnu::noinline]] bool MemoryPipeline::access(Wave& wave, const WaveLanes& lanes) {
  const Step& step = *wave.step;
  std::array<isa::Access*, 2> parts{};
  bool leaves_core = step.unit != Unit::Shared && step.in->space != Space::Generic;
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!lanes[warp]) continue;
    isa::Access& part = *(parts[warp] = &parts_.take(step.access_rows));
    isa::begin_access(*step.in, wave.warps[warp], lanes[warp], part);
    leaves_core |= (part.in(Space::Global) | part.in(Space::Local) | part.in(Space::Constant)) != 0;
  }
  const Cycle ready = access_shared(wave, parts);
  if (leaves_core) {
    enqueue(wave, parts, ready);
    return step.acquires;
  }
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!parts[warp]) continue;
    isa::finish_access(*step.in, wave.warps[warp], *parts[warp]);
    parts_.give_back(*parts[warp], step.access_rows);
  }
  wave.set_results(step, {ready, Stall::SharedMemory});
  return false;
}

// Returns when the lanes that are in shared memory have their results.
Cycle MemoryPipeline::access_shared(Wave& wave, const std::array<isa::Access*, 2>& parts) {
  const isa::Instruction& in = *wave.step->in;
  Passes passes;
  u32 words = 0;
  for (const isa::Access* part : parts) {
    if (!part || !part->in(Space::Shared)) continue;
    const Passes of_warp = shared_.count_passes(in, *part);
    passes = {passes.needed + of_warp.needed, passes.ideal + of_warp.ideal};
    words += part->words();
  }
  Passes untold = passes;
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!parts[warp]) continue;
    if (audience().present()) {
      audience().tell(&Observer::accessed, AccessEvent{audience().in_launch(now()), wave.warps[warp], in, *parts[warp],
                                                       untold.needed, untold.ideal});
    }
    untold = {};
    if (parts[warp]->in(Space::Shared)) isa::perform_shared(in, *wave.warps[warp].block, *parts[warp]);
  }
  if (passes.needed == 0) return now();
  const auto [start, ready] = shared_.occupy(in, passes.needed, words);
  wave.scheduler->queued_for_shared(start);
  return ready;
}

void MemoryPipeline::enqueue(Wave& wave, const std::array<isa::Access*, 2>& parts, Cycle earliest) {
  const Step& step = *wave.step;
  const u32 first = parts[0] ? 0 : 1;
  WaveAccess& access = accesses_.take();
  access.in = step.in;
  access.warps = parts;
  access.step = &step;
  access.wave = &wave;
  access.scheduler = wave.scheduler;
  access.policy = policy_of(*step.in, wave.warps[first], parts[first]->active);
  access.issued = now();
  access.ready = earliest;
  access.epoch = first_epoch_ + epochs_.size() - 1;
  access.slots = {static_cast<u16>(wave.warps[0].slot), static_cast<u16>(wave.warps[0].slot + 1)};
  access.takes_bytes = has_results(*step.in);
  const bool loads_run = step.kind == Kind::Load && step.in->dst.size() == 1 && !parts[1] && parts[0]->is_run;
  access.run_row = loads_run ? &wave.warps[0].row(step.in->dst[0]) : nullptr;
  access.has_borrowed = access.is_delivered = false;
  for (const isa::Access* part : parts) {
    if (!part || !part->in(Space::Global)) continue;
    if (access.operation() != Operation::Read) {
      job_->loans.note_store(*part);
    } else if (const isa::Allocation* buffer = part->allocation) {
      const u64 address = part->address[std::countr_zero(part->in(Space::Global))];
      prefetch(buffer->host_at(address), sizeof(Row));
    }
  }
  ++epochs_.back().unfinished;
  if (step.kind == Kind::Copy) access.copy_group = wave.copies.begin_copy();
  wave.loads_in_flight += access.takes_bytes || step.acquires;
  wave.set_results(step, Stamp::pending(reason_for(step)));
  wave.scheduler->entered_queue(step.unit);
  (step.unit == Unit::Texture ? texture : step.unit == Unit::Constant ? constant : load_store).push(access);
}

// Thousands of accesses wait for answers, so those that can do without their parts give them up.
void MemoryPipeline::left_queue(WaveAccess& access) {
  access.scheduler->left_queue(access.step->unit);
  const isa::Instruction& in = *access.in;
  if (access.run_row || (in.kind == Kind::Store && in.bytes >= 4)) give_back_parts(access);
}

void MemoryPipeline::give_back_parts(WaveAccess& access) {
  for (isa::Access* part : std::exchange(access.warps, {})) {
    if (part) parts_.give_back(*part, access.step->access_rows);
  }
}

void MemoryPipeline::answered(WaveAccess& access) {
  last_completion_ = std::max(last_completion_, access.ready);
  if (access.takes_bytes || access.step->acquires) deliver(access);
  give_back_parts(access);
  if (--epochs_[access.epoch - first_epoch_].unfinished == 0 && epochs_.size() > 1) wake_at(now());
  accesses_.give_back(access);
}

void MemoryPipeline::deliver(WaveAccess& access) {
  Wave& wave = *access.wave;
  const Step& step = *access.step;
  const Stamp ready(access.ready + access.latency, reason_for(step));
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!access.warps[warp] || access.is_delivered) continue;
    isa::finish_access(*step.in, wave.warps[warp], *access.warps[warp]);
    if (step.kind != Kind::Copy || !audience().present()) continue;
    audience().tell(&Observer::copied,
                    AccessEvent{audience().in_launch(now()), wave.warps[warp], *step.in, *access.warps[warp], 0, 0});
  }
  wave.set_results(step, ready);
  --wave.loads_in_flight;
  if (step.kind == Kind::Copy) wave.copies.end_copy(access.copy_group, ready.cycle());
  if (step.acquires) acquire();
  if (step.acquires || wave.state == Wave::State::Loading || wave.state == Wave::State::Ending) {
    wave.scheduler->resume(wave, step.acquires ? ready : Stamp(now(), ready.reason()));
  }
}

[[gnu::noinline]] void MemoryPipeline::fence(Wave& wave, bool acquires) {
  epochs_.back().fence = &wave;
  epochs_.back().acquires = acquires;
  epochs_.emplace_back();
  wake_at(now());
}

void MemoryPipeline::tick() {
  for (; epochs_.size() > 1 && epochs_.front().unfinished == 0; ++first_epoch_) {
    const Epoch epoch = epochs_.front();
    epochs_.erase(epochs_.begin());
    if (epoch.acquires) acquire();
    epoch.fence->scheduler->resume(*epoch.fence, {now() + config_.core.fence_latency, Stall::Fence});
  }
}

void MemoryPipeline::acquire() {
  ++counters()[Counter::Fences];
  load_store.invalidate_cache();
}

}  // namespace warpline::arch
