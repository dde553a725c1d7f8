#include "arch/core/core.h"

#include <fmt/format.h>

#include <bitset>
#include <utility>

#include "arch/core/async/cluster_port.h"
#include "arch/core/async/mbarrier_unit.h"
#include "arch/core/async/tma.h"
#include "arch/core/async/warpgroup_unit.h"
#include "arch/core/fetch_unit.h"
#include "arch/core/lsu/load_store_unit.h"
#include "arch/core/lsu/memory_pipeline.h"
#include "arch/core/register_file.h"
#include "arch/core/scheduler.h"
#include "arch/core/shared_memory.h"
#include "arch/dispatch/dispatcher.h"

namespace warpline::arch {

template <class AnyModule, class... Arguments>
AnyModule& Core::add(const std::string& name, Arguments&&... arguments) {
  auto module = partition().make<AnyModule>(name.c_str(), partition(), std::forward<Arguments>(arguments)...);
  modules_.push_back(module);
  return *module;
}

Core::Core(const sc_core::sc_module_name& name, ChipPartition& partition, const Environment& environment,
           Component& dispatcher, Component& core_network)
    : Module(name, partition),
      id(environment.instance()),
      config_(environment.gpu()),
      dispatcher_(partition.endpoint_of(dispatcher)),
      start_cost_(Throughput::cost_of(config_.dispatch.warp_cycles)),
      arrival_cost_(Throughput::cost_of(config_.core.barrier_cycles)) {
  auto& shared = add<SharedMemory>("shared_memory", environment);
  auto& pipeline = add<MemoryPipeline>("memory_pipeline", config_);
  pipeline.shared_memory(shared);
  const auto add_unit = [&](const char* unit_name, isa::Unit kind, auto& port, MemoryOutput& cache) {
    auto& unit = add<LoadStoreUnit>(unit_name, environment, kind);
    port(unit);
    unit.pipeline(pipeline);
    unit.shared_memory(shared);
    unit.cache(cache);
  };
  add_unit("load_store_unit", isa::Unit::Memory, pipeline.load_store_unit, to_l1);
  add_unit("texture_unit", isa::Unit::Texture, pipeline.texture_unit, to_texture_cache);
  add_unit("constant_unit", isa::Unit::Constant, pipeline.constant_unit, to_constant_cache);

  auto& mbarriers = add<MbarrierUnit>("mbarrier_unit", config_);
  auto& warpgroup = add<WarpgroupUnit>("warpgroup_unit", config_);
  auto& tma = add<Tma>("tma", config_);
  auto& peers = add<ClusterPort>("cluster_port", config_, core_network);
  const auto bind_all = [](auto& target, auto&... ports) { (ports.bind(target), ...); };
  bind_all(static_cast<BlocksPort&>(*this), pipeline.blocks, warpgroup.blocks, tma.blocks, peers.blocks);
  bind_all(shared, warpgroup.shared_memory, tma.shared_memory, peers.shared_memory);
  bind_all(pipeline, mbarriers.ordering, tma.ordering, peers.ordering);
  bind_all(mbarriers, pipeline.mbarriers, tma.mbarriers, peers.mbarriers);
  bind_all(tma, tma_, peers.tma);
  bind_all(peers, peers_, pipeline.peers, tma.peers);
  tma.cache(to_l1);
  tma.constant_cache(to_constant_cache);
  cluster_port_ = &peers;

  auto& instructions = add<FetchUnit>("instruction_fetch", config_.instruction, Client::Instruction);
  auto& constants = add<FetchUnit>("constant_fetch", config_.constant, Client::Constant);
  instructions.cache(to_instruction_cache);
  constants.cache(to_constant_cache);
  fetch_units_(instructions);
  fetch_units_(constants);

  for (u32 index = 0; index < config_.core.schedulers; ++index) {
    auto& scheduler = add<Scheduler>(fmt::format("scheduler_{}", index),
                                     environment.for_instance(id * config_.core.schedulers + index));
    scheduler.core(*this);
    scheduler.registers(add<RegisterFile>(fmt::format("register_file_{}", index), config_.registers));
    scheduler.shared_memory(shared);
    scheduler.memory(pipeline);
    scheduler.instructions(instructions);
    scheduler.constants(constants);
    scheduler.ordering(pipeline);
    scheduler.mbarriers(mbarriers);
    scheduler.tma(tma);
    scheduler.warpgroup(warpgroup);
    bind_all(scheduler, schedulers_, pipeline.schedulers, instructions.schedulers, constants.schedulers,
             mbarriers.schedulers, warpgroup.schedulers, tma.schedulers);
  }
}

Core::~Core() = default;

void Core::begin_launch(const KernelContext& kernel) {
  kernels_.push_back(&kernel);
  // Before the first launch the ports are not bound yet, and there is nothing to forget.
  for (int unit = 0; unit < fetch_units_.size(); ++unit) fetch_units_[unit]->invalidate();
  if (tma_.size()) tma_->forget_maps();
}

void Core::receive(const Message& message) {
  if (message.tag == Dispatcher::kRequestsClosed) return partition().got_response(kDispatch, message.payload);
  if (message.tag >= Dispatcher::kFirstRank) {
    next_cluster_[message.tag - Dispatcher::kFirstRank] = message.payload;
    return;
  }
  start_block(**std::ranges::find(kernels_, message.tag, &KernelContext::number), message.payload);
}

u32 Core::free_local_slot(const KernelContext& kernel) const {
  std::bitset<512> taken;
  for (const auto& slot : blocks_) {
    if (slot->kernel == &kernel) taken.set(slot->local_slot);
  }
  u32 first = 0;
  while (first < taken.size() && taken[first]) ++first;
  return first;
}

void Core::start_block(const KernelContext& kernel, u64 block) {
  partition().count_for(kernel.number);
  const u32 local_slot = free_local_slot(kernel);
  if (local_slot >= kernel.layout.local_blocks_per_core)
    throw std::logic_error(fmt::format("core {} has no room for block {}", id, block));
  const u32 index = std::ranges::find(blocks_, nullptr, &ResidentBlock::kernel) - blocks_.begin();
  if (index == blocks_.size()) blocks_.push_back(partition().make<ResidentBlock>());
  ResidentBlock& slot = *blocks_[index];
  slot.block.start(kernel.launch, block);
  if (kernel.exchange) kernel.exchange->block_starts(slot.block);
  slot.kernel = &kernel;
  slot.local_slot = local_slot;
  slot.waves_left = kernel.waves_per_block;
  slot.holds = 1;
  slot.started = now();
  if (kernel.uses_core_network) {
    slot.cores = next_cluster_;
    slot.cores[slot.block.rank] = id;
    peers_->join(slot);
  }
  slot.waves.clear();
  for (u32 number = 0; slot.waves.size() < kernel.waves_per_block; ++number) {
    if (number == waves_.size()) {
      waves_.push_back(partition().make<Wave>(config_.core.warps_per_wave, local_arena()));
      is_taken_.push_back(false);
    }
    if (is_taken_[number]) continue;
    is_taken_[number] = true;
    slot.waves.push_back(number);
    start_wave(slot, slot.waves.size() - 1, number);
  }
  if (observers().any())
    observers().notify(&Observer::block_began, BlockEvent{observers().in_launch(now()), id, slot.block});
}

void Core::start_wave(ResidentBlock& slot, u32 index, u32 number) {
  const KernelContext& kernel = *slot.kernel;
  const isa::Program& program = *kernel.launch.program;
  const u32 width = config_.core.warps_per_wave;
  Wave& wave = *waves_[number];
  wave.kernel = &kernel;
  wave.launch = kernel.number;
  wave.code = kernel.code.data();
  const u64 local_block = u64{id} * kernel.layout.local_blocks_per_core + slot.local_slot;
  wave.local_address =
      kernel.layout.local_address + (local_block * kernel.waves_per_block + index) * width * kernel.local_stride;
  wave.scheduler = number % config_.core.schedulers;
  wave.slot = number / config_.core.schedulers;
  wave.home = &slot;
  wave.warp_count = std::min(width, kernel.launch.warps_per_block() - index * width);
  wave.favoured = 0;
  wave.code_line = wave.constant_line = 0;
  wave.make_room(program, local_arena(), arena());
  for (CopyGroups* groups : {&wave.copies, &wave.products, &wave.bulk_reads, &wave.bulk_writes}) groups->reset();
  for (u32 half = 0; half < wave.warp_count; ++half) {
    isa::Warp& warp = wave.warps[half];
    warp.start(slot.block, index * width + half, wave.registers + size_t{half} * program.register_rows,
               wave.predicates + size_t{half} * program.predicate_count);
    warp.clock = partition().clock();
    warp.core = id;
    warp.slot = number * width + half;
  }
  schedulers_[wave.scheduler]->start(wave, launcher_.reserve(now(), start_cost_ * wave.warp_count));
}

void Core::wave_ended(Wave& wave) {
  ResidentBlock& slot = *wave.home;
  partition().count_for(wave.launch);
  wave.state = Wave::State::Free;
  counters()[Counter::WarpCycles] += (now() + 1 - slot.started) * wave.warp_count;
  if (--slot.waves_left == 0) let_go(slot);
}

ResidentBlock& Core::find_block(u16 launch, u64 number) {
  return **std::ranges::find_if(blocks_, [&](const auto& slot) {
    return slot->kernel && slot->kernel->number == launch && ((slot->block.number ^ number) & low_bits(48)) == 0;
  });
}

// A cluster's blocks end together, since each may use the others' shared memory to the last.
void Core::let_go(ResidentBlock& slot) {
  if (--slot.holds == 0) slot.kernel->uses_core_network ? peers_->depart(slot) : end_block(slot);
}

void Core::end_block(ResidentBlock& slot) {
  const u16 launch = slot.kernel->number;
  partition().count_for(launch);
  ++counters()[Counter::Blocks];
  if (slot.kernel->exchange) slot.kernel->exchange->block_ends(slot.block);
  Cycle& finished_at = slot.kernel->progress[id].finished_at;
  finished_at = std::max(finished_at, now() + 1);
  slot.kernel = nullptr;
  for (const u16 number : slot.waves) is_taken_[number] = false;
  if (observers().any())
    observers().notify(&Observer::block_ended, BlockEvent{observers().in_launch(now()), id, slot.block});
  partition().await_response(kDispatch);
  partition().send(dispatcher_, now() + config_.dispatch.latency, id, launch);
}

ReadyCycle Core::count_arrival(Wave& wave) {
  const Cycle counted = barrier_unit_.reserve(now(), arrival_cost_);
  const ReadyCycle release(counted + config_.core.barrier_latency, Stall::Barrier);
  resume_released(*wave.home, release);
  return release;
}

void Core::resume_released(ResidentBlock& slot, ReadyCycle at) {
  for (const u32 warp : Bits(std::exchange(slot.block.released, 0))) {
    Wave& waiting = *waves_[slot.waves[warp / config_.core.warps_per_wave]];
    if (waiting.state == Wave::State::AtBarrier) schedulers_[waiting.scheduler]->resume(waiting, at);
  }
}

void Core::call_host(Wave& wave, const WaveLanes& lanes) {
  for (u32 warp = 0; warp < lanes.size(); ++warp) {
    if (lanes[warp]) host_calls.push_back({wave.next->in, &wave, &wave.warps[warp], lanes[warp]});
  }
}

void Core::add_resident_blocks(const KernelContext* kernel, std::vector<isa::Block*>& blocks) const {
  for (const auto& slot : blocks_) {
    if (slot->kernel && (!kernel || slot->kernel == kernel)) blocks.push_back(&slot->block);
  }
}

}  // namespace warpline::arch
