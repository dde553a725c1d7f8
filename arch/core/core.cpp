#include "arch/core/core.h"

#include <fmt/format.h>

#include <utility>

#include "arch/dispatcher.h"

namespace warpline::arch {

Core::Core(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, u32 number, Part& dispatcher)
    : Module(name, island),
      id(number),
      shared("shared_memory", island, config),
      memory(island, config, id, shared),
      instructions(island, config.instruction, Client::Instruction, id),
      constants(island, config.constant, Client::Constant, id),
      config_(config),
      dispatcher_(island.address_of(dispatcher)),
      start_cost_(Throughput::cost_of(config.dispatch.warp_cycles)),
      arrival_cost_(Throughput::cost_of(config.core.barrier_cycles)) {
  for (u32 index = 0; index < config.core.schedulers; ++index) {
    schedulers_.push_back(
        island.make<Scheduler>(fmt::format("scheduler_{}", index).c_str(), island, config, *this, index));
  }
}

void Core::end_of_elaboration() {
  memory.load_store.connect(*to_l1[0]);
  memory.texture.connect(*to_texture_cache[0]);
  memory.constant.connect(*to_constant_cache[0]);
  constants.cache = to_constant_cache[0];
  instructions.cache = to_instruction_cache[0];
}

void Core::begin_launch(const Job& job) {
  job_ = &job;
  memory.begin_launch(job);
  instructions.forget();
  constants.forget();
  for (const auto& scheduler : schedulers_) scheduler->begin_launch(job);
}

void Core::receive(const Message& message) {
  if (message.number & Dispatcher::kAnswer) island().got_answer(kDispatch);
  const u64 block = message.number & ~Dispatcher::kAnswer;
  if (block == Dispatcher::kNoBlock) return;
  // It grows only with a launch's first block, when nothing points into it.
  blocks_.resize(std::max<size_t>(blocks_.size(), job_->occupancy.blocks_per_core));

  BlockSlot& slot = *std::ranges::find(blocks_, 0U, &BlockSlot::waves_left);
  slot.block.start(job_->launch, block);
  slot.waves_left = job_->waves_per_block;
  slot.started = now();
  for (u32 index = 0; index < job_->waves_per_block; ++index) start_wave(&slot - blocks_.data(), index);
  if (audience().present())
    audience().tell(&Observer::block_began, BlockEvent{audience().in_launch(now()), id, slot.block});
}

void Core::start_wave(u32 block_slot, u32 index) {
  const isa::Program& program = *job_->launch.program;
  const u32 number = block_slot * job_->waves_per_block + index, width = config_.core.warps_per_wave;
  if (number == waves_.size()) waves_.push_back(island().make<Wave>(width, quarters()));
  Wave& wave = *waves_[number];
  wave.scheduler = schedulers_[number % config_.core.schedulers].get();
  wave.slot = number / config_.core.schedulers;
  wave.block_slot = block_slot;
  wave.warp_count = std::min(width, job_->launch.warps_per_block() - index * width);
  wave.favoured = 0;
  wave.code_line = wave.constant_line = 0;
  wave.make_room(program, quarters(), arena());
  wave.copies.reset();
  for (u32 half = 0; half < wave.warp_count; ++half) {
    isa::Warp& warp = wave.warps[half];
    warp.start(blocks_[block_slot].block, index * width + half, wave.registers + size_t{half} * program.register_rows,
               wave.predicates + size_t{half} * program.predicate_count);
    warp.clock = island().clock();
    warp.core = id;
    warp.slot = number * width + half;
  }
  wave.scheduler->start(wave, launcher_.reserve(now(), start_cost_ * wave.warp_count));
}

[[gnu::noinline]] void Core::wave_ended(Wave& wave) {
  BlockSlot& slot = blocks_[wave.block_slot];
  wave.state = Wave::State::Free;
  counters()[Counter::WarpCycles] += (now() + 1 - slot.started) * wave.warp_count;
  if (--slot.waves_left > 0) return;
  ++counters()[Counter::Blocks];
  last_block_end_ = now() + 1;
  if (audience().present())
    audience().tell(&Observer::block_ended, BlockEvent{audience().in_launch(now()), id, slot.block});
  island().await_answer(kDispatch);
  island().send(dispatcher_, {.at = now() + config_.dispatch.latency, .number = id});
}

Stamp Core::count_arrival(Wave& wave) {
  const Cycle counted = barrier_unit_.reserve(now(), arrival_cost_);
  const Stamp release(counted + config_.core.barrier_latency, Stall::Barrier);
  for (const u32 warp : Bits(std::exchange(blocks_[wave.block_slot].block.released, 0))) {
    Wave& waiting = *waves_[wave.block_slot * job_->waves_per_block + warp / config_.core.warps_per_wave];
    if (waiting.state == Wave::State::AtBarrier) waiting.scheduler->resume(waiting, release);
  }
  return release;
}

[[gnu::noinline]] void Core::call_host(Wave& wave, const WaveLanes& lanes) {
  for (u32 warp = 0; warp < lanes.size(); ++warp) {
    if (lanes[warp]) host_calls.push_back({wave.step->in, &wave.warps[warp], lanes[warp]});
  }
}

const isa::Warp* Core::running_warp() const {
  for (const auto& wave : waves_) {
    for (u32 half = 0; half < wave->warp_count && wave->state != Wave::State::Free; ++half) {
      if (wave->warps[half].flow.can_run()) return &wave->warps[half];
    }
  }
  return nullptr;
}

}  // namespace warpline::arch
