#include "arch/core/lsu/memory_pipeline.h"

#include "arch/core/cache_control.h"

namespace warpline::arch {
namespace {

using isa::Kind;
using isa::Space;
using isa::Unit;

Stall reason_for(const DecodedInstruction& decoded) {
  return decoded.unit == Unit::Constant ? Stall::Constant : Stall::Memory;
}

Operation operation_of(Kind kind) {
  return kind == Kind::Store ? Operation::Write : kind == Kind::Atomic ? Operation::Atomic : Operation::Read;
}

Priority policy_of(const isa::Instruction& in, const isa::Warp& warp, LaneMask lanes) {
  if (!in.has("L2::cache_hint")) return Priority::Normal;
  return priority_of_policy(warp.row(in.src.back())[std::countr_zero(lanes)]);
}

// For `ideal.coalesced_lines`. The place follows from the first lane's, so an access that is repeated is so here too.
[[gnu::noinline]] void make_neighbours(isa::Access& access) {
  const u64 span = u64{kWarpLanes} * access.bytes;
  const isa::Allocation* buffer = access.allocation;
  if (!buffer || access.is_run || buffer->bytes < span || access.in(Space::Global) != access.active) return;
  const u64 place = split_mix(access.address[std::countr_zero(access.active)], 0) % (buffer->bytes / span);
  for (const u32 lane : Bits(access.active))
    access.address[lane] = buffer->address + place * span + u64{lane} * access.bytes;
}

}  // namespace

// The lanes that are in shared memory are served at once. Any others take the instruction to its unit.
[[gnu::flatten]] bool MemoryPipeline::issue(Wave& wave, const WaveLanes& lanes) {
  const DecodedInstruction& decoded = *wave.next;
  Accesses accesses{};
  bool leaves_core = decoded.unit != Unit::Shared && decoded.in->space != Space::Generic;
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!lanes[warp]) continue;
    isa::Access& access = *(accesses[warp] = &accesses_.take(decoded.access_rows));
    isa::begin_access(*decoded.in, wave.warps[warp], lanes[warp], access);
    if (decoded.is_coalesced) make_neighbours(access);
    leaves_core |=
        (access.in(Space::Global) | access.in(Space::Local) | access.in(Space::Constant) | access.remote) != 0;
  }
  if (decoded.uses_mbarrier && !leaves_core) return issue_to_mbarriers(wave, accesses);
  const Cycle ready = access_shared(wave, accesses);
  if (leaves_core) {
    enqueue(wave, accesses, ready);
    return decoded.acquires;
  }
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!accesses[warp]) continue;
    isa::finish_access(*decoded.in, wave.warps[warp], *accesses[warp]);
    accesses_.give_back(*accesses[warp], decoded.access_rows);
  }
  wave.scoreboard.set_results(decoded, {ready, Stall::SharedMemory});
  if (decoded.acquires) acquire();
  return false;
}

[[gnu::noinline]] bool MemoryPipeline::issue_to_mbarriers(Wave& wave, const Accesses& accesses) {
  bool is_suspended = false;
  const DecodedInstruction& decoded = *wave.next;
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!accesses[warp]) continue;
    const ReadyCycle ready = mbarriers->issue(wave, wave.warps[warp], *accesses[warp]);
    wave.scoreboard.set_results(decoded, ready);
    if (!ready.is_pending()) isa::finish_access(*decoded.in, wave.warps[warp], *accesses[warp]);
    if (!ready.is_pending() && decoded.acquires) acquire();
    is_suspended |= ready.is_pending() && decoded.kind == Kind::Load;
    accesses_.give_back(*accesses[warp], decoded.access_rows);
  }
  return is_suspended;
}

// Returns when the lanes that are in shared memory have their results.
Cycle MemoryPipeline::access_shared(Wave& wave, const Accesses& accesses) {
  const isa::Instruction& in = *wave.next->in;
  Passes passes;
  u32 words = 0;
  for (const isa::Access* access : accesses) {
    if (!access || !access->in(Space::Shared)) continue;
    const Passes of_warp = shared_memory->count_passes(in, *access);
    passes = {passes.needed + of_warp.needed, passes.ideal + of_warp.ideal};
    words += access->words();
  }
  if (wave.next->is_conflict_free) passes.needed = passes.ideal;
  Passes untold = passes;
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!accesses[warp]) continue;
    if (observers().any()) {
      observers().notify(&Observer::accessed, AccessEvent{observers().in_launch(now()), wave.warps[warp], in,
                                                          *accesses[warp], untold.needed, untold.ideal});
    }
    untold = {};
    if (accesses[warp]->in(Space::Shared)) isa::perform_shared(in, *wave.warps[warp].block, *accesses[warp]);
  }
  if (passes.needed == 0) return now();
  const auto [start, ready] = shared_memory->occupy(in, passes.needed, words);
  schedulers[wave.scheduler]->queued_for_shared(start);
  return ready;
}

void MemoryPipeline::enqueue(Wave& wave, const Accesses& accesses, Cycle earliest) {
  const DecodedInstruction& decoded = *wave.next;
  const u32 first = accesses[0] ? 0 : 1;
  MemoryInstruction& instruction = instructions_.take();
  instruction.warps = accesses;
  instruction.decoded = &decoded;
  instruction.wave = &wave;
  instruction.kernel = wave.kernel;
  instruction.scheduler = wave.scheduler;
  instruction.local_address = wave.local_address;
  ++wave.kernel->progress[wave.warps[0].core].memory_instructions;
  instruction.header = wave.header(operation_of(decoded.kind), accesses[first]->texels          ? Client::Texture
                                                               : decoded.unit == Unit::Constant ? Client::Constant
                                                                                                : Client::Global);
  instruction.policy = policy_of(*decoded.in, wave.warps[first], accesses[first]->active);
  instruction.issued = now();
  instruction.ready = earliest;
  instruction.epoch = fences_.begin_instruction();
  instruction.has_results = !decoded.in->dst.empty() || decoded.kind == Kind::Copy;
  if (decoded.kind == Kind::Copy) instruction.copy_group = wave.copies.begin_copy();
  wave.loads_in_flight += instruction.has_results || decoded.acquires;
  wave.scoreboard.set_results(decoded, ReadyCycle::pending(reason_for(decoded)));
  instruction.holds_sources = decoded.read_entry && !accesses[first]->remote;
  if (instruction.holds_sources) {
    ++wave.loads_in_flight;
    wave.scoreboard.set(decoded.read_entry, ReadyCycle::pending(Stall::MemoryQueue));
  }
  accesses[first]->remote ? send_to_peers(instruction) : push_to_unit(instruction);
}

[[gnu::noinline]] void MemoryPipeline::send_to_peers(MemoryInstruction& instruction) {
  Wave& wave = *instruction.wave;
  if (instruction.decoded->uses_mbarrier) mbarriers->note_write(wave.home->block);
  ++wave.home->holds;
  schedulers[wave.scheduler]->queued_for_shared(peers->send(instruction));
}

// Lanes of a generic access that are in no shared memory still have their way before them.
void MemoryPipeline::came_back(MemoryInstruction& instruction) {
  ResidentBlock& block = *instruction.wave->home;
  const isa::Access& access = instruction.any_warp();
  partition().count_for(instruction.header.launch);
  instruction.ready = std::max(instruction.ready, now());
  instruction.latency = config_.shared.latency;
  instruction.is_global_load = false;
  (access.in(Space::Global) | access.in(Space::Local) | access.in(Space::Constant)) ? push_to_unit(instruction)
                                                                                    : complete(instruction);
  blocks->let_go(block);
}

void MemoryPipeline::push_to_unit(MemoryInstruction& instruction) {
  const DecodedInstruction& decoded = *instruction.decoded;
  schedulers[instruction.scheduler]->entered_queue(decoded.unit);
  auto& unit = decoded.unit == Unit::Texture    ? texture_unit
               : decoded.unit == Unit::Constant ? constant_unit
                                                : load_store_unit;
  unit->push(instruction);
}

void MemoryPipeline::left_unit(MemoryInstruction& instruction) {
  SchedulerPort& scheduler = *schedulers[instruction.scheduler];
  scheduler.left_queue(instruction.decoded->unit);
  const bool is_load = instruction.has_results && instruction.header.operation == Operation::Read;
  if (is_load && instruction.outstanding > 1) scheduler.note_miss(*instruction.wave);
  if (instruction.holds_sources) release_sources(instruction);
  // Thousands of stores await responses, and their packets have all that is needed of whole words.
  if (instruction.decoded->kind == Kind::Store && instruction.decoded->in->bytes >= 4) give_back_accesses(instruction);
}

void MemoryPipeline::release_sources(const MemoryInstruction& instruction) {
  Wave& wave = *instruction.wave;
  wave.scoreboard.set(instruction.decoded->read_entry, {now() + config_.load_store.source_latency, Stall::MemoryQueue});
  --wave.loads_in_flight;
  if (wave.state == Wave::State::Loading || wave.state == Wave::State::Ending)
    schedulers[wave.scheduler]->resume(wave, {now(), Stall::MemoryQueue});
}

void MemoryPipeline::give_back_accesses(MemoryInstruction& instruction) {
  for (isa::Access* access : std::exchange(instruction.warps, {})) {
    if (access) accesses_.give_back(*access, instruction.decoded->access_rows);
  }
}

[[gnu::flatten]] void MemoryPipeline::complete(MemoryInstruction& instruction) {
  KernelContext::CoreProgress& progress = instruction.kernel->progress[instruction.header.core];
  progress.finished_at = std::max(progress.finished_at, instruction.ready);
  --progress.memory_instructions;
  if (instruction.has_results || instruction.decoded->acquires) write_back(instruction);
  give_back_accesses(instruction);
  end_write(instruction.epoch);
  instructions_.give_back(instruction);
}

void MemoryPipeline::end_write(u32 epoch) {
  if (fences_.end_instruction(epoch)) wake_at(now());
}

void MemoryPipeline::write_back(MemoryInstruction& instruction) {
  Wave& wave = *instruction.wave;
  const DecodedInstruction& decoded = *instruction.decoded;
  const ReadyCycle ready(instruction.ready + instruction.latency, reason_for(decoded));
  if (instruction.is_global_load) counters()[Counter::GlobalLoadLatency] += ready.cycle() - instruction.issued;
  for (u32 warp = 0; warp < 2; ++warp) {
    if (!instruction.warps[warp]) continue;
    isa::finish_access(*decoded.in, wave.warps[warp], *instruction.warps[warp]);
    if (decoded.kind != Kind::Copy || !observers().any()) continue;
    observers().notify(&Observer::copied, AccessEvent{observers().in_launch(now()), wave.warps[warp], *decoded.in,
                                                      *instruction.warps[warp], 0, 0});
  }
  wave.scoreboard.set_results(decoded, ready);
  --wave.loads_in_flight;
  if (decoded.kind == Kind::Copy) {
    wave.copies.end_copy(instruction.copy_group, ready.cycle());
    if (mbarriers.size()) mbarriers->note_copy_ended(wave, instruction.issued, ready.cycle());
  }
  if (decoded.acquires) acquire();
  if (decoded.acquires || wave.state == Wave::State::Loading || wave.state == Wave::State::Ending)
    schedulers[wave.scheduler]->resume(wave, decoded.acquires ? ready : ReadyCycle(now(), ready.reason()));
}

void MemoryPipeline::fence(Wave& wave, bool acquires) {
  fences_.add({&wave, acquires});
  wake_at(now());
}

void MemoryPipeline::tick() {
  while (const auto fence = fences_.pass()) {
    partition().count_for(fence->wave->launch);
    if (fence->acquires) acquire();
    Cycle over = now() + config_.core.fence_latency;
    if (!fence->acquires && fence->wave->next->kind == Kind::ClusterBarrier) {
      const BlockClusterConfig& clusters = config_.block_clusters;
      over = cluster_releases_.reserve(now(), Throughput::cost_of(clusters.release_cycles)) + clusters.release_latency;
    }
    schedulers[fence->wave->scheduler]->resume(*fence->wave, {over, Stall::Fence});
  }
}

void MemoryPipeline::acquire() {
  ++counters()[Counter::Fences];
  load_store_unit->invalidate_cache();
}

}  // namespace warpline::arch
