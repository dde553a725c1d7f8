#include "arch/gpu.h"

#include <fmt/format.h>

#include <utility>

#include "arch/chip.h"
#include "arch/settings.h"
#include "isa/exec/system_calls.h"

namespace warpline::arch {

struct Gpu::Simulation {
  Simulation(GpuConfig of_gpu, isa::GlobalMemory& on_memory, GpuOptions with_options)
      : config(std::move(of_gpu)),
        options(std::move(with_options)),
        memory(on_memory),
        chip("gpu", config, memory, options.memory) {
    chip.engine.reverse_order = options.reverse_order;
  }
  ~Simulation() { systemc.make_current(); }

  void provide_cores(u32 count);
  KernelContext::Layout place(const isa::Launch& launch, Dispatcher::Extent extent);
  void prepare_caches(const KernelContext& kernel, bool cache_actions);
  void between_rounds(const KernelContext& kernel);
  void make_host_calls(const KernelContext& kernel);
  [[noreturn]] void report_timeout(const isa::Launch& launch) const;
  LaunchResult collect(const KernelContext& kernel);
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
  std::map<std::pair<std::string, size_t>, u64> code_addresses;  // by kernel and length
  u64 local_address = 0, local_bytes = 0;
  u64 blocks_reported = 0;
  u16 launches = 0;
  bool calls_host = false;
};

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
  const u32 warps_per_core = extent.blocks_per_core * round_up(launch.warps_per_block(), config.core.warps_per_wave);
  const u64 bytes = u64{extent.cores} * warps_per_core * KernelContext::local_bytes_per_warp(program);
  if (bytes > local_bytes) {
    const u64 address = memory.allocate(bytes, "local memory", kSegmentBytes, true).address;
    if (local_bytes) memory.free(local_address);
    local_address = address;
    local_bytes = bytes;
  }
  return {code, local_address, warps_per_core};
}

void Gpu::Simulation::prepare_caches(const KernelContext& kernel, bool cache_actions) {
  const u64 parameter_bytes = kernel.launch.program->definition->bytes;
  for (L2Slice* slice : chip.slices) slice->before_launch(cache_actions);
  for_each_private_cache([&](PrivateCache& cache) {
    cache.before_launch(cache_actions);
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

void Gpu::Simulation::make_host_calls(const KernelContext& kernel) {
  for (Core* core : chip.cores) {
    for (const auto [in, warp, lanes] : std::exchange(core->host_calls, {})) {
      const isa::Warp& caller = *warp;
      isa::run_system_call(*in, *warp, lanes, [&](u32 lane, isa::Space space, u64 address) {
        if (space == isa::Space::Shared) return caller.block->shared[address];
        if (space == isa::Space::Local)
          address = kernel.local_base(caller.core, caller.slot) + KernelContext::local_offset(lane, address);
        return chip.peek(core->id, space == isa::Space::Constant ? kernel.launch.locate_constant(address) : address);
      });
    }
  }
}

void Gpu::Simulation::between_rounds(const KernelContext& kernel) {
  const isa::Launch& launch = kernel.launch;
  const Observers& observers = chip.observers;
  const Cycle elapsed = observers.in_launch(chip.engine.now());
  if (calls_host) make_host_calls(kernel);
  observers.notify(&Observer::settled, elapsed);
  launch.check_stop();
  if (launch.progress && chip.dispatcher.finished() > blocks_reported)
    launch.progress(blocks_reported = chip.dispatcher.finished());
  if (chip.dispatcher.is_done()) {
    for (CpuTraffic* cpu : chip.cpus) cpu->stop();
  } else if (launch.max_cycles && elapsed > launch.max_cycles) {
    report_timeout(launch);
  }
}

void Gpu::Simulation::report_timeout(const isa::Launch& launch) const {
  const std::string cause =
      fmt::format("--max-cycles exceeded: still running after {} cycles, with {} of {} blocks finished",
                  launch.max_cycles, chip.dispatcher.finished(), launch.grid.volume());
  for (const Core* core : chip.cores) {
    const isa::Warp* warp = core->running_warp();
    if (warp) warp->fault(warp->next_instruction(), std::countr_zero(warp->flow.active()), cause);
  }
  throw Fault(fmt::format("kernel {}: {}", isa::demangle(launch.program->name()), cause));
}

LaunchResult Gpu::Simulation::collect(const KernelContext& kernel) {
  if (!chip.dispatcher.is_done()) {
    throw Fault(fmt::format("kernel {}: nothing is left to happen, but only {} of {} blocks have finished",
                            kernel.launch.program->name(), chip.dispatcher.finished(), kernel.launch.grid.volume()));
  }
  LaunchResult result{.occupancy = kernel.occupancy, .counters = chip.take_counters()};
  for (const Core* core : chip.cores)
    result.kernel_cycles = std::max(result.kernel_cycles, chip.observers.in_launch(core->finished_at()));
  if (kernel.launch.max_cycles && result.kernel_cycles > kernel.launch.max_cycles) report_timeout(kernel.launch);
  result.cycles = result.kernel_cycles + config.dispatch.launch_overhead;
  u64 idle = result.kernel_cycles * config.cores * config.core.schedulers;
  for (size_t stall = 0; stall < kStallCount; ++stall) idle -= result.counters[static_cast<Stall>(stall)];
  result.counters[Stall::Idle] = idle;
  return result;
}

Gpu::Gpu(const GpuConfig& config, isa::GlobalMemory& memory, const GpuOptions& options) {
  validate(config);
  simulation_ = std::make_unique<Simulation>(config, memory, options);
}

Gpu::~Gpu() = default;

LaunchResult Gpu::run(const isa::Launch& launch, const LaunchOptions& options) {
  Simulation& simulation = *simulation_;
  const GpuConfig& config = simulation.config;
  const isa::Program& program = *launch.program;
  Chip& chip = simulation.chip;
  Observers& observers = chip.observers;
  const Occupancy occupancy =
      occupancy_of(config, {static_cast<u32>(launch.block.volume()), program.registers_per_thread, launch.shared_bytes,
                            options.carveout_kib});
  const Dispatcher::Extent extent = chip.dispatcher.plan_launch(launch, occupancy.blocks_per_core);
  const KernelContext kernel(config, launch, ++simulation.launches, occupancy, simulation.place(launch, extent));

  simulation.provide_cores(extent.cores);
  simulation.blocks_reported = 0;
  simulation.calls_host = std::ranges::count(program.code, isa::Kind::System, &isa::Instruction::kind) > 0;
  simulation.prepare_caches(kernel, options.cache_actions);
  observers.launch_start = chip.engine.now();
  for (Core* core : chip.cores) core->begin_launch(kernel, chip.dispatcher.open_requests(core->id));
  for (CpuTraffic* cpu : chip.cpus) cpu->start(observers.launch_start);
  chip.dispatcher.begin_launch(observers.launch_start);

  observers.notify(&Observer::launch_began, config, launch, occupancy);
  // Observers and foreign memories are not written for threads.
  const bool alone = observers.any() || simulation.options.memory;
  // Between rounds the host also prints, and stops a CPU's traffic.
  const bool keep_in_step = alone || simulation.calls_host || !chip.cpus.empty();
  chip.engine.run(alone ? 1 : std::max(1U, simulation.options.threads),
                  {[&] { simulation.between_rounds(kernel); }, keep_in_step});
  const LaunchResult result = simulation.collect(kernel);
  observers.notify(&Observer::launch_ended, result);
  return result;
}

void Gpu::before_host_write(u64 address, u64 bytes) {
  for (L2Slice* slice : simulation_->chip.slices) slice->invalidate_range(address, bytes);
  simulation_->chip.observers.notify(&Observer::host_wrote, address, bytes);
}

void Gpu::flush() {
  simulation_->for_each_private_cache([](PrivateCache& cache) { cache.invalidate_range(0, kNever); });
  for (L2Slice* slice : simulation_->chip.slices) slice->invalidate_range(0, kNever);
  simulation_->chip.observers.notify(&Observer::host_wrote, u64{0}, kNever);
}

void Gpu::add_observer(Observer& observer) { simulation_->chip.observers.all.push_back(&observer); }

}  // namespace warpline::arch
