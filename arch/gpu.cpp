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
  ~Simulation() { kernel.make_current(); }

  void provide_cores(u64 blocks);
  Job::Addresses place(const isa::Program& program, const Occupancy& occupancy);
  void prepare_caches(const Job& job, bool cache_actions);
  void between_rounds(const Job& job);
  void make_host_calls(const Job& job);
  [[noreturn]] void report_timeout(const isa::Launch& launch) const;
  LaunchResult collect(const Job& job);
  void forget(Level first, u64 address, u64 bytes);

  const GpuConfig config;
  const GpuOptions options;
  isa::GlobalMemory& memory;
  KernelContext kernel;
  std::optional<KernelContext> late_kernel;  // see provide_cores
  Chip chip;
  Loans loans{memory, [this](BlockRange blocks) { chip.stop_borrowing(blocks); }};
  std::map<std::pair<std::string, size_t>, u64> code_addresses;  // by kernel and length
  u64 local_address = 0, local_bytes = 0;
  u64 blocks_reported = 0;
  bool calls_host = false;
};

// A SystemC kernel that has started takes no more modules. Cores have no processes, so another can bind their ports.
void Gpu::Simulation::provide_cores(u64 blocks) {
  kernel.make_current();
  if (chip.has_cores_for(blocks)) return;
  if (!sc_core::sc_start_of_simulation_invoked()) return chip.add_cores_for(blocks);
  late_kernel.emplace();
  chip.add_cores_for(config.cores);
  sc_core::sc_get_curr_simcontext()->elaborate();
  kernel.make_current();
}

Job::Addresses Gpu::Simulation::place(const isa::Program& program, const Occupancy& occupancy) {
  u64& code = code_addresses[{program.name(), program.code.size()}];
  if (!code)
    code = memory.allocate(program.code.size() * config.core.instruction_bytes, "code", kMaxLineBytes, true).address;
  const u64 warps =
      u64{config.cores} * std::min(config.core.max_warps, occupancy.warps_per_core * config.core.warps_per_wave);
  if (const u64 bytes = warps * Job::local_bytes_per_warp(program); bytes > local_bytes) {
    local_address = memory.allocate(bytes, "local memory", kMaxLineBytes, true).address;
    local_bytes = bytes;
  }
  return {code, local_address};
}

void Gpu::Simulation::prepare_caches(const Job& job, bool cache_actions) {
  for (const std::vector<Cache*>& level : chip.caches) {
    for (Cache* cache : level) {
      cache->before_launch(cache_actions);
      if (cache->level() == Level::L1) cache->resize(u64{job.occupancy.l1_kib} << 10);
      // New arguments are always seen.
      if (cache->level() < Level::L2) cache->forget(job.launch.parameter_base, job.launch.program->definition->bytes);
    }
  }
  // Observers are shown bytes on their way. A request that borrows would not notice stale ones beyond the first level.
  loans.begin_launch(!chip.engine.audience.present() &&
                     std::ranges::all_of(chip.caches[static_cast<size_t>(Level::Mid)], &Cache::empty));
  chip.begin_borrowing();
  for (Cache* cache : chip.caches[static_cast<size_t>(Level::ClusterConstant)]) {
    if (!config.dispatch.preloads) break;
    cache->preload(job.code_address, job.steps.size() * config.core.instruction_bytes);
    cache->preload(job.launch.parameter_base, job.launch.program->definition->bytes);
  }
}

void Gpu::Simulation::make_host_calls(const Job& job) {
  for (Core* core : chip.cores) {
    for (const auto [in, warp, lanes] : std::exchange(core->host_calls, {})) {
      const isa::Warp& caller = *warp;
      isa::run_system_call(*in, *warp, lanes, [&](u32 lane, isa::Space space, u64 address) {
        if (space == isa::Space::Shared) return caller.block->shared[address];
        if (space == isa::Space::Local)
          address = job.local_base(caller.core, caller.slot) + Job::local_offset(lane, address);
        return chip.peek(core->id, space == isa::Space::Constant ? job.launch.locate_constant(address) : address);
      });
    }
  }
}

void Gpu::Simulation::between_rounds(const Job& job) {
  const isa::Launch& launch = job.launch;
  const Audience& audience = chip.engine.audience;
  const Cycle elapsed = audience.in_launch(chip.engine.now());
  if (calls_host) make_host_calls(job);
  audience.tell(&Observer::settled, elapsed);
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

LaunchResult Gpu::Simulation::collect(const Job& job) {
  if (!chip.dispatcher.is_done()) {
    throw Fault(fmt::format("kernel {}: nothing is left to happen, but only {} of {} blocks have finished",
                            job.launch.program->name(), chip.dispatcher.finished(), job.launch.grid.volume()));
  }
  LaunchResult result{.occupancy = job.occupancy, .counters = chip.engine.take_counters()};
  for (const Core* core : chip.cores)
    result.kernel_cycles = std::max(result.kernel_cycles, chip.engine.audience.in_launch(core->finished_at()));
  if (job.launch.max_cycles && result.kernel_cycles > job.launch.max_cycles) report_timeout(job.launch);
  result.cycles = result.kernel_cycles + config.dispatch.launch_overhead;
  u64 idle = result.kernel_cycles * config.cores * config.core.schedulers;
  for (size_t stall = 0; stall < kStallCount; ++stall) idle -= result.counters[static_cast<Stall>(stall)];
  result.counters[Stall::Idle] = idle;
  return result;
}

void Gpu::Simulation::forget(Level first, u64 address, u64 bytes) {
  for (auto level = static_cast<size_t>(first); level < kLevelCount; ++level) {
    for (Cache* cache : chip.caches[level]) cache->forget(address, bytes);
  }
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
  Audience& audience = chip.engine.audience;
  const Occupancy occupancy =
      occupancy_of(config, {static_cast<u32>(launch.block.volume()), program.registers_per_thread, launch.shared_bytes,
                            options.carveout_kib});
  const Job job(config, launch, occupancy, simulation.place(program, occupancy), simulation.loans);

  simulation.provide_cores(launch.grid.volume());
  simulation.blocks_reported = 0;
  simulation.calls_host = std::ranges::count(program.code, isa::Kind::System, &isa::Instruction::kind) > 0;
  simulation.prepare_caches(job, options.cache_actions);
  audience.launch_start = chip.engine.now();
  for (Core* core : chip.cores) core->begin_launch(job);
  for (CpuTraffic* cpu : chip.cpus) cpu->start(audience.launch_start);
  chip.dispatcher.begin_launch(audience.launch_start, launch.grid.volume(), occupancy.blocks_per_core);

  audience.tell(&Observer::launch_began, config, launch, occupancy);
  // Observers and foreign memories are not written for threads.
  const bool alone = audience.present() || simulation.options.memory;
  // Between rounds the host also prints, and stops a CPU's traffic.
  const bool keep_in_step = alone || simulation.calls_host || !chip.cpus.empty();
  chip.engine.run(alone ? 1 : std::max(1U, simulation.options.threads),
                  {[&] { simulation.loans.settle(); }, [&] { simulation.between_rounds(job); }, keep_in_step});
  const LaunchResult result = simulation.collect(job);
  audience.tell(&Observer::launch_ended, result);
  return result;
}

void Gpu::before_host_write(u64 address, u64 bytes) {
  simulation_->loans.recall(BlockRange::of_bytes(address, bytes));
  simulation_->forget(Level::L2, address, bytes);
  simulation_->chip.engine.audience.tell(&Observer::host_wrote, address, bytes);
}

void Gpu::flush() {
  simulation_->forget(Level::L1, 0, kNever);
  simulation_->chip.engine.audience.tell(&Observer::host_wrote, u64{0}, kNever);
}

void Gpu::add_observer(Observer& observer) { simulation_->chip.engine.audience.observers.push_back(&observer); }

}  // namespace warpline::arch
