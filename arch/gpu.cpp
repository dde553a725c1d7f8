#include "arch/gpu.h"

#include <fmt/format.h>

#include <list>
#include <utility>

#include "arch/chip.h"
#include "arch/graphics/pass.h"
#include "arch/settings.h"
#include "isa/exec/hang_detector.h"
#include "isa/exec/hang_report.h"
#include "isa/exec/system_calls.h"

namespace warpline::arch {
namespace {

// A launch from its start to its end.
struct Running {
  KernelContext kernel;
  Cycle started;
  bool calls_host;
  Cycle overhead;
  u64 blocks_reported = 0;
  std::optional<Cycle> ended;
};

// An eighth of it is one stage of the search for a hang, in which any store must be able to reach memory.
Cycle patience_for(const GpuConfig& config) {
  const Cycle trip = config.core_link.latency + config.crossbar.latency + config.crossbar.latency_spread +
                     config.l2.latency + config.l2.partition_latency + config.dram.latency + config.dispatch.latency;
  return std::max<Cycle>(1 << 17, 128 * trip);
}

}  // namespace

struct Gpu::Simulation {
  Simulation(GpuConfig of_gpu, isa::GlobalMemory& on_memory, GpuOptions with_options)
      : config(std::move(of_gpu)),
        options(std::move(with_options)),
        memory(on_memory),
        chip("gpu", config, memory, options.memory, options.draws) {
    chip.engine.reverse_order = options.reverse_order;
  }
  ~Simulation() { systemc.make_current(); }

  Occupancy occupancy_for(const isa::Launch& launch, const LaunchOptions& choices) const;
  void provide_cores(u32 count);
  KernelContext::Layout place(const isa::Launch& launch, Dispatcher::Extent extent);
  u64 provide_local_memory(u64 bytes);
  void prepare_caches(const KernelContext& kernel, bool cache_actions);
  StageMask stages_in_order() const;
  void between_rounds();
  void check_on(Running& launch);
  void make_host_calls();
  [[noreturn]] void report_timeout(const KernelContext& kernel) const;
  void look_for_hang();
  [[noreturn]] void report_hang() const;
  std::vector<isa::Block*> resident_blocks(const KernelContext* kernel = nullptr) const;
  LaunchResult collect(const Running& launch);
  void end_pass(const std::string& name);
  void for_each_private_cache(auto visit) const {
    for (size_t level = 0; level < kLevelCount; ++level) {
      for (PrivateCache* cache : chip.private_caches(static_cast<Level>(level))) visit(*cache);
    }
  }

  const GpuConfig config;
  const GpuOptions options;
  isa::GlobalMemory& memory;
  SimulationContext systemc;
  std::optional<SimulationContext> late_systemc;  // see provide_cores
  Chip chip;
  std::list<Running> running;
  isa::HangDetector hangs{patience_for(config)};
  const graphics::Pass* pass = nullptr;  // that is being drawn
  u16 last_launch = 0;
  bool l2_is_empty = true;
  bool observers_follow_overlap = true;
  std::map<std::pair<std::string, size_t>, u64> code_addresses;  // by kernel and length
  u64 local_address = 0, local_bytes = 0;                        // for a launch on an idle GPU
  std::vector<u64> more_local_addresses;                         // for those that have joined it
};

// The carve-out can change only while the GPU is idle.
Occupancy Gpu::Simulation::occupancy_for(const isa::Launch& launch, const LaunchOptions& choices) const {
  // The limit on blocks is the compute dispatcher's.
  std::optional<GpuConfig> for_shaders;
  if (choices.pass) for_shaders.emplace(config).core.max_blocks = config.core.max_warps;
  return occupancy_of(
      choices.pass ? *for_shaders : config,
      {static_cast<u32>(launch.block.volume()), launch.program->registers_per_thread, launch.shared_bytes,
       running.empty() ? choices.carveout_kib : running.front().kernel.occupancy.shared_kib});
}

// A SystemC kernel that has started takes no more modules. Cores have no processes, so another can bind their ports.
void Gpu::Simulation::provide_cores(u32 count) {
  systemc.make_current();
  if (chip.cores.size() >= count) return;
  if (!sc_core::sc_start_of_simulation_invoked()) return chip.add_cores_up_to(count);
  late_systemc.emplace();
  chip.add_cores_up_to(config.cores);
  sc_core::sc_get_curr_simcontext()->elaborate();
  systemc.make_current();
}

KernelContext::Layout Gpu::Simulation::place(const isa::Launch& launch, Dispatcher::Extent extent) {
  const isa::Program& program = *launch.program;
  u64& code = code_addresses[{program.name(), program.code.size()}];
  if (!code)
    code = memory.allocate(program.code.size() * config.core.instruction_bytes, "code", kSegmentBytes, true).address;
  // Local memory is only for the warps that can be resident in this launch.
  const u64 warps =
      u64{extent.cores} * extent.blocks_per_core * round_up(launch.warps_per_block(), config.core.warps_per_wave);
  return {code, provide_local_memory(warps * KernelContext::local_bytes_per_warp(config, program)),
          extent.blocks_per_core};
}

// An L1 can write a launch's local lines back until the GPU is idle, so their addresses are not used again before then.
u64 Gpu::Simulation::provide_local_memory(u64 bytes) {
  const auto allocate = [&] { return memory.allocate(bytes, "local memory", kSegmentBytes, true).address; };
  if (!running.empty()) return bytes ? more_local_addresses.emplace_back(allocate()) : 0;
  for (const u64 address : std::exchange(more_local_addresses, {})) memory.free(address);
  if (bytes <= local_bytes) return local_address;
  const u64 address = allocate();
  if (std::exchange(local_bytes, bytes)) memory.free(local_address);
  return local_address = address;
}

void Gpu::Simulation::prepare_caches(const KernelContext& kernel, bool cache_actions) {
  const u64 parameter_bytes = kernel.launch.program->definition->bytes;
  for (L2Slice* slice : chip.l2_slices) slice->before_launch(cache_actions);
  for (L2Slice* slice : chip.l3_slices) slice->before_launch(cache_actions);
  for_each_private_cache([&](PrivateCache& cache) {
    cache.before_launch(cache_actions, running.size() > 1);
    // New arguments are always seen.
    cache.invalidate_range(kernel.launch.parameter_base, parameter_bytes);
  });
  for (PrivateCache* l1 : chip.private_caches(Level::L1)) l1->resize(u64{kernel.occupancy.l1_kib} << 10);
  for (PrivateCache* cache : chip.private_caches(Level::ClusterConstant)) {
    if (!config.dispatch.preloads) break;
    cache->preload(kernel.layout.code_address, kernel.code.size() * config.core.instruction_bytes);
    cache->preload(kernel.launch.parameter_base, parameter_bytes);
  }
}

void Gpu::Simulation::make_host_calls() {
  for (Core* core : chip.cores) {
    for (const Core::HostCall& call : std::exchange(core->host_calls, {})) {
      const KernelContext& kernel = *call.wave->kernel;
      const u64 local = call.wave->local_address + (call.warp - call.wave->warps.data()) * kernel.local_stride;
      isa::run_system_call(*call.in, *call.warp, call.lanes, [&](u32 lane, isa::Space space, u64 address) {
        if (space == isa::Space::Shared) return call.warp->block->shared[address];
        if (space == isa::Space::Local) address = local + KernelContext::local_offset(lane, address);
        return chip.peek(core->id, space == isa::Space::Constant ? kernel.launch.locate_constant(address) : address);
      });
    }
  }
}

// A foreign memory may use SystemC's kernel, which has one thread.
StageMask Gpu::Simulation::stages_in_order() const {
  constexpr StageMask kAll = low_bits(kMaxStages), kOfCores = low_bits(kClusterCaches);
  StageMask stages = options.memory ? 1U << kMemory : 0;
  for (const Observer* observer : chip.observers.all) {
    if (observer->concurrency() == Observer::Concurrency::None) stages |= kAll;
    if (observer->concurrency() == Observer::Concurrency::BeyondCores) stages |= kOfCores;
  }
  return stages;
}

void Gpu::Simulation::between_rounds() {
  if (std::ranges::any_of(running, &Running::calls_host)) make_host_calls();
  chip.observers.notify(&Observer::settled, chip.observers.in_launch(chip.engine.now()));
  for (Running& launch : running) check_on(launch);
  if (std::ranges::any_of(running, [](const Running& launch) { return !launch.ended; })) return look_for_hang();
  // What is still in flight then runs to its end.
  for (CpuTraffic* cpu : chip.cpus) cpu->stop();
  chip.engine.stop_at = kNever;
}

// A launch has ended when all its blocks have, and all their memory instructions are complete.
void Gpu::Simulation::check_on(Running& launch) {
  if (launch.ended) return;
  const KernelContext& kernel = launch.kernel;
  const u64 finished = chip.dispatcher.finished(kernel.number), most_cycles = kernel.launch.max_cycles;
  if (kernel.launch.must_stop()) throw isa::Interrupted(describe_position(kernel.launch, resident_blocks(&kernel)));
  if (!pass && kernel.launch.progress && finished > launch.blocks_reported)
    kernel.launch.progress(launch.blocks_reported = finished);
  if (pass ? chip.dispatcher.is_feeding() : finished < kernel.launch.blocks().size()) {
    if (most_cycles && chip.engine.now() > launch.started + most_cycles) report_timeout(kernel);
    return;
  }
  if (std::ranges::any_of(kernel.progress, &KernelContext::CoreProgress::memory_instructions)) return;
  launch.ended = std::ranges::max(kernel.progress, {}, &KernelContext::CoreProgress::finished_at).finished_at;
  if (pass) launch.ended = std::max(*launch.ended, chip.pipeline->finished_at());
  if (most_cycles && *launch.ended > launch.started + most_cycles) report_timeout(kernel);
  chip.engine.stop_at =
      std::min(chip.engine.stop_at, *launch.ended + config.dispatch.latency + chip.engine.longest_lead);
}

void Gpu::Simulation::report_timeout(const KernelContext& kernel) const {
  const isa::Launch& launch = kernel.launch;
  const std::string cause =
      pass ? fmt::format("--max-cycles exceeded: still drawing after {} cycles", launch.max_cycles)
           : fmt::format("--max-cycles exceeded: still running after {} cycles, with {} of {} blocks finished",
                         launch.max_cycles, chip.dispatcher.finished(kernel.number), launch.blocks().size());
  throw Fault(fmt::format("{}: {}", describe_position(launch, resident_blocks(&kernel)), cause));
}

// Launches can wait for each other, so they are stuck only all together.
void Gpu::Simulation::look_for_hang() {
  u64 finished = 0;
  for (const Running& launch : running) finished += chip.dispatcher.finished(launch.kernel.number);
  const Cycle now = chip.engine.now();
  if (hangs.is_due(now, finished) && hangs.look(now, resident_blocks())) report_hang();
}

void Gpu::Simulation::report_hang() const {
  const auto is_resident = [&](const Running& launch) { return !resident_blocks(&launch.kernel).empty(); };
  const auto launch = std::ranges::find_if(running, is_resident);
  const KernelContext& kernel = (launch == running.end() ? running.front() : *launch).kernel;
  isa::report_hang(kernel.launch, resident_blocks(&kernel), chip.dispatcher.finished(kernel.number));
}

std::vector<isa::Block*> Gpu::Simulation::resident_blocks(const KernelContext* kernel) const {
  std::vector<isa::Block*> blocks;
  for (const Core* core : chip.cores) core->add_resident_blocks(kernel, blocks);
  return blocks;
}

// The back ends' flush has been part of the launch. The invalidations take no time.
void Gpu::Simulation::end_pass(const std::string& name) {
  const PassBarrier& barrier = std::exchange(pass, nullptr)->barrier;
  for (const Level level : {Level::L1, Level::Texture, Level::Mid}) {
    for (PrivateCache* cache : chip.private_caches(level)) {
      if (barrier.invalidate_l1) cache->invalidate_range(0, kNever);
    }
  }
  for (L2Slice* slice : chip.l2_slices) {
    if (barrier.invalidate_l2) slice->invalidate_range(0, kNever);
  }
  chip.observers.notify(&Observer::pass_ended, name, barrier);
}

LaunchResult Gpu::Simulation::collect(const Running& launch) {
  const KernelContext& kernel = launch.kernel;
  std::vector<u16> others;
  for (const Running& other : running) {
    if (&other != &launch) others.push_back(other.kernel.number);
  }
  LaunchResult result{.kernel_cycles = *launch.ended - launch.started,
                      .occupancy = kernel.occupancy,
                      .counters = chip.take_counters(others)};
  result.cycles = result.kernel_cycles + launch.overhead;
  chip.untimed_traffic().note_turnover(result.counters.of(Level::L2, CacheCounter::FillSectors) * kSectorBytes +
                                       result.counters[Counter::DramWriteBytes]);
  u64 idle = result.kernel_cycles * config.cores * config.core.schedulers;
  for (size_t stall = 0; stall < kStallCount; ++stall)
    idle -= std::min(idle, result.counters[static_cast<Stall>(stall)]);
  result.counters[Stall::Idle] = idle;
  chip.dispatcher.remove_launch(kernel.number);
  for (Core* core : chip.cores) core->end_launch(kernel);
  chip.observers.notify(&Observer::launch_ended, result);
  if (pass) end_pass(kernel.launch.program->name());
  return result;
}

Gpu::Gpu(const GpuConfig& config, isa::GlobalMemory& memory, const GpuOptions& options) {
  validate(config);
  simulation_ = std::make_unique<Simulation>(config, memory, options);
}

Gpu::~Gpu() = default;

LaunchResult Gpu::run(const isa::Launch& launch, const LaunchOptions& options) {
  if (!is_idle()) throw InputError("other launches are still running");
  start(launch, options);
  return std::move(run_for().ended.front().result);
}

void Gpu::flush_back_ends() {
  if (simulation_->chip.pipeline) simulation_->chip.pipeline->flush();
}

bool Gpu::is_idle() const { return simulation_->running.empty(); }

bool Gpu::can_start(const isa::Launch& launch, const LaunchOptions& options) const {
  constexpr size_t kMostLaunches = 128;  // as on NVIDIA's GPUs since Volta
  const Simulation& simulation = *simulation_;
  if (is_idle()) return true;
  if (options.pass || simulation.pass) return false;
  return simulation.observers_follow_overlap && simulation.running.size() < kMostLaunches &&
         simulation.occupancy_for(launch, options).shared_kib == simulation.running.front().kernel.occupancy.shared_kib;
}

Occupancy Gpu::occupancy(const isa::Launch& launch, const LaunchOptions& options) const {
  return simulation_->occupancy_for(launch, options);
}

Cycle Gpu::launch_overhead(bool cache_actions) const {
  const GpuConfig& config = simulation_->config;
  const bool is_cold = simulation_->l2_is_empty || (cache_actions && config.l2.between_launches == "invalidate");
  return config.dispatch.launch_overhead + (is_cold ? config.dispatch.cold_launch_overhead : 0);
}

void Gpu::start(const isa::Launch& launch, const LaunchOptions& options) {
  if (!can_start(launch, options)) throw InputError("this launch must wait until the GPU is idle");
  Simulation& simulation = *simulation_;
  const GpuConfig& config = simulation.config;
  Chip& chip = simulation.chip;
  if (options.pass && !chip.pipeline) throw InputError("this GPU was not built to draw");
  const Cycle now = chip.engine.now();
  const Occupancy occupancy = simulation.occupancy_for(launch, options);
  simulation.pass = options.pass;
  u16& number = simulation.last_launch;
  const auto is_taken = [&](const Running& other) { return other.kernel.number == number; };
  while (++number == 0 || std::ranges::any_of(simulation.running, is_taken)) continue;
  const auto waves = static_cast<u32>(divide_up(launch.warps_per_block(), config.core.warps_per_wave));
  const CoreResources::Block needs{occupancy.blocks_per_core, waves, occupancy.block_registers,
                                   occupancy.block_shared_bytes, occupancy.shared_kib << 10};
  const Dispatcher::Extent extent =
      simulation.pass ? chip.dispatcher.add_fed_launch(number, occupancy.blocks_per_core, chip.pipeline->feed())
                      : chip.dispatcher.add_launch(launch, number, needs, options.priority, options.block_ends);
  const KernelContext::Layout layout = simulation.place(launch, extent);

  const size_t old_cores = chip.cores.size();
  simulation.provide_cores(extent.cores);
  for (const Running& other : simulation.running) {
    for (Core* core : std::span(chip.cores).subspan(old_cores)) core->begin_launch(other.kernel);
  }
  if (is_idle()) chip.observers.launch_start = now;
  simulation.hangs.begin_anew(now);
  const bool calls_host = std::ranges::count(launch.program->code, isa::Kind::System, &isa::Instruction::kind) > 0;
  const Cycle overhead = launch_overhead(options.cache_actions);
  simulation.l2_is_empty = false;
  const KernelContext& kernel =
      simulation.running.emplace_back(Running{{config, launch, number, occupancy, layout}, now, calls_host, overhead})
          .kernel;
  chip.untimed_traffic().settle();
  simulation.prepare_caches(kernel, options.cache_actions);
  for (L2Slice* slice : chip.l2_slices)
    slice->set_fetch_bytes(options.l2_fetch_bytes ? options.l2_fetch_bytes : config.l2.fetch_bytes);
  for (Core* core : chip.cores) core->begin_launch(kernel);
  for (CpuTraffic* cpu : chip.cpus) cpu->start(now);
  if (simulation.pass) {
    simulation.running.back().kernel.exchange = &chip.pipeline->exchange();
    chip.observers.notify(&Observer::pass_began);
    chip.pipeline->begin_pass(*simulation.pass, occupancy.blocks_per_core, now, options.cache_actions);
  }
  for (const u32 core : chip.dispatcher.send_first_blocks(now)) chip.cores[core]->await_dispatcher();
  chip.observers.notify(&Observer::launch_began, config, launch, occupancy);
}

Gpu::Progress Gpu::run_for(Cycle most) {
  Simulation& simulation = *simulation_;
  Chip& chip = simulation.chip;
  const Cycle from = chip.engine.now();
  if (is_idle()) return {};
  chip.untimed_traffic().settle();
  // Between rounds the host also prints, and stops a CPU's traffic.
  const bool keep_in_step = chip.observers.any() || simulation.options.memory ||
                            std::ranges::any_of(simulation.running, &Running::calls_host) || !chip.cpus.empty();
  simulation.systemc.make_current();
  chip.engine.stop_at = from + std::min(most, kNever - from);
  const bool is_drained = chip.engine.run(
      simulation.options.threads, {[&] { simulation.between_rounds(); }, keep_in_step, simulation.stages_in_order()});

  Progress progress{chip.engine.now() - from};
  for (Running& launch : simulation.running) {
    simulation.check_on(launch);
    if (is_drained && !launch.ended) simulation.report_hang();
  }
  for (auto launch = simulation.running.begin(); launch != simulation.running.end();) {
    if (launch->ended) progress.ended.push_back({&launch->kernel.launch, simulation.collect(*launch)});
    launch = launch->ended ? simulation.running.erase(launch) : std::next(launch);
  }
  return progress;
}

void Gpu::before_host_write(u64 address, u64 bytes) {
  simulation_->chip.untimed_traffic().invalidate(address, bytes);
  simulation_->chip.observers.notify(&Observer::host_wrote, address, bytes);
}

void Gpu::after_transfer(u64 address, u64 bytes) {
  if (!simulation_->config.l2.caches_transfers) return;
  simulation_->l2_is_empty = false;
  simulation_->chip.untimed_traffic().transfer(address, bytes);
}

void Gpu::flush() {
  simulation_->l2_is_empty = true;
  flush_back_ends();
  simulation_->for_each_private_cache([](PrivateCache& cache) { cache.invalidate_range(0, kNever); });
  simulation_->chip.untimed_traffic().invalidate_all();
  simulation_->chip.observers.notify(&Observer::host_wrote, u64{0}, kNever);
}

// Private caches hold bytes, which may have changed, but code has not.
DramTraffic Gpu::warm(std::span<const isa::Footprint::Use> uses) {
  simulation_->l2_is_empty = false;
  for (size_t level = 0; level < kLevelCount; ++level) {
    if (static_cast<Level>(level) == Level::Instruction) continue;
    for (PrivateCache* cache : simulation_->chip.private_caches(static_cast<Level>(level)))
      cache->invalidate_range(0, kNever);
  }
  return simulation_->chip.untimed_traffic().warm(uses);
}

void Gpu::add_observer(Observer& observer, bool follows_overlap) {
  simulation_->chip.observers.all.push_back(&observer);
  simulation_->observers_follow_overlap &= follows_overlap;
}

}  // namespace warpline::arch
