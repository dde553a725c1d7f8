// Compiling, checking and running a device's launches.
#include <fmt/format.h>

#include <cstring>

#include "arch/settings.h"
#include "isa/exec/functional.h"
#include "sim/device/state.h"
#include "sim/io/interrupt.h"

namespace warpline {
namespace {

std::string shape_text(isa::Dim3 shape) { return fmt::format("[{}, {}, {}]", shape.x, shape.y, shape.z); }

// `void scale<float>(float*)` gives `scale<float>`.
std::string short_name(const std::string& symbol) {
  std::string name = isa::demangle(symbol);
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  for (int depth = 0; name.ends_with(')') || (depth > 0 && !name.empty()); name.pop_back()) {
    depth += (name.back() == ')') - (name.back() == '(');
  }
  return name;
}

u32 threads_in(isa::Dim3 block) {
  return std::min<u64>(std::min<u64>(u64{block.x} * block.y, UINT32_MAX) * block.z, UINT32_MAX);
}

arch::BlockNeeds needs_of(const isa::Program& program, const LaunchOptions& options) {
  const u64 dynamic_end =
      round_up(program.static_shared_bytes, program.dynamic_shared_alignment) + options.shared_bytes;
  return {.threads = threads_in(options.block),
          .registers_per_thread = program.registers_per_thread,
          .shared_bytes = options.shared_bytes ? static_cast<u32>(std::min<u64>(dynamic_end, UINT32_MAX))
                                               : program.static_shared_bytes,
          .carveout_kib = options.shared_carveout_kib};
}

// The most registers that each thread can have, if one block is to fit a core.
u32 registers_that_fit(const arch::GpuConfig& config, u32 threads) {
  const u32 lanes = config.core.warps_per_wave * kWarpLanes, schedulers = config.core.schedulers;
  const u32 unit = config.registers.allocation_unit;
  return config.registers.count / schedulers / divide_up(divide_up(threads, lanes), schedulers) / unit * unit / lanes;
}

Occupancy public_occupancy(const arch::Occupancy& occupancy) {
  return {occupancy.blocks_per_core, occupancy.warps_per_core, occupancy.shared_kib << 10,
          std::string(occupancy.limiter)};
}

}  // namespace

Device::Device(GpuDescription gpu, DeviceOptions options) : state_(new State{std::move(gpu), std::move(options)}) {
  arch::validate(state_->config());
  if (state_->options.print) return;
  state_->options.print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); };
}

Device::~Device() = default;

const GpuDescription& Device::gpu() const { return state_->description; }
const DeviceOptions& Device::options() const { return state_->options; }
const std::vector<LaunchResult>& Device::results() const { return state_->results; }

void Device::add_observer(arch::Observer& observer) {
  state_->observers.push_back(&observer);
  if (state_->gpu) state_->gpu->add_observer(observer);
}

arch::Gpu& Device::State::timed_gpu() {
  if (gpu) return *gpu;
  gpu = std::make_unique<arch::Gpu>(config(), memory,
                                    arch::GpuOptions{options.threads, options.reverse_order, options.memory});
  for (arch::Observer* observer : observers) gpu->add_observer(*observer);
  return *gpu;
}

std::shared_ptr<const isa::Program> Device::State::program_for(const KernelHandle& kernel, const ProgramKey& key) {
  std::shared_ptr<const isa::Program>& program = programs[key];
  if (program) return program;
  const auto& [definition, functional, max_registers, load_cache] = key;
  program = std::make_shared<isa::Program>(
      functional ? isa::compile_functional(kernel.module, *definition)
                 : isa::compile(kernel.module, *definition, {config().target(), max_registers, load_cache}));
  return program;
}

std::shared_ptr<const isa::Program> Device::compile(const KernelHandle& kernel, const LaunchOptions& options) {
  constexpr u32 kFewestRegisters = 16;
  if (state_->is_functional(options)) return state_->program_for(kernel, {kernel.definition, true, 0, {}});
  auto program = state_->program_for(kernel, {kernel.definition, false, options.max_registers, options.load_cache});
  // Our allocator may want a few more registers than the vendor's, which must not stop a launch that the real GPU runs.
  const u32 fitting = registers_that_fit(state_->config(), std::max(1U, threads_in(options.block)));
  if (options.max_registers || program->registers_per_thread <= fitting || fitting < kFewestRegisters) return program;
  return state_->program_for(kernel, {kernel.definition, false, fitting, options.load_cache});
}

Occupancy Device::occupancy(const KernelHandle& kernel, const LaunchOptions& options) {
  const arch::BlockNeeds needs = needs_of(*compile(kernel, options), options);
  try {
    return public_occupancy(arch::occupancy_of(state_->config(), needs));
  } catch (const InputError& error) {
    return {.limiter = error.what()};
  }
}

void Device::check_launch(const KernelHandle& kernel, const LaunchOptions& options) {
  const isa::FunctionDefinition& definition = *kernel.definition;
  const isa::Dim3 grid = options.grid;
  if (grid.x - 1 >= INT32_MAX || grid.y - 1 >= UINT16_MAX || grid.z - 1 >= UINT16_MAX) {
    throw InputError(fmt::format("a grid of {} is not between [1, 1, 1] and {}", shape_text(grid),
                                 shape_text({INT32_MAX, UINT16_MAX, UINT16_MAX})));
  }
  if (definition.required_block && *definition.required_block != options.block) {
    throw InputError(fmt::format("kernel {} needs a block of {} (.reqntid), not {}", quote(definition.name),
                                 shape_text(*definition.required_block), shape_text(options.block)));
  }
  if (definition.max_threads && threads_in(options.block) > definition.max_threads) {
    throw InputError(fmt::format("kernel {} allows blocks of up to {} threads (.maxntid), not {}",
                                 quote(definition.name), definition.max_threads, threads_in(options.block)));
  }
  arch::occupancy_of(state_->config(), needs_of(*compile(kernel, options), options));
}

// Each launch's parameters get addresses of their own, so that no constant cache holds an earlier launch's.
DeviceAddress Device::State::store_parameters(std::span<const u8> bytes) {
  constexpr u64 kRingBytes = 1 << 20, kAlignment = 256;
  if (!parameter_ring) parameter_ring = memory.allocate(kRingBytes, "the parameters", kAlignment, true).address;
  if (next_parameters + isa::kMaxParameterBytes > kRingBytes) next_parameters = 0;
  const DeviceAddress address = parameter_ring + next_parameters;
  if (bytes.empty()) return address;
  next_parameters += round_up(bytes.size(), kAlignment);
  if (gpu) gpu->before_host_write(address, bytes.size());
  std::memcpy(memory.host(address), bytes.data(), bytes.size());
  return address;
}

void Device::State::run_timed(const isa::Launch& launch, const LaunchOptions& choices, LaunchResult& result) {
  try {
    const arch::LaunchResult timed = timed_gpu().run(launch, {choices.shared_carveout_kib, choices.cache_actions});
    result.cycles = timed.cycles;
    result.kernel_cycles = timed.kernel_cycles;
    result.occupancy = public_occupancy(timed.occupancy);
    const std::vector<arch::CounterInfo>& table = arch::counter_table();
    for (size_t i = 0; i < table.size(); ++i) result.counters[table[i].name] = timed.counters.values[i];
  } catch (...) {
    gpu.reset();
    throw;
  }
}

LaunchResult Device::launch(const KernelHandle& kernel, std::span<const u8> parameters, const LaunchOptions& options) {
  State& state = *state_;
  const u64 number = state.results.size();
  LaunchOptions choices = options;
  choices.functional = state.is_functional(options) || number < state.options.skip;
  check_launch(kernel, choices);
  if (parameters.size() != kernel.definition->bytes) {
    throw InputError(fmt::format("kernel {} takes {} bytes of parameters, not {}", quote(kernel.definition->name),
                                 kernel.definition->bytes, parameters.size()));
  }
  LaunchResult result;
  result.kernel = kernel.definition->name;
  result.name = short_name(result.kernel);
  result.grid = options.grid;
  result.block = options.block;
  result.functional = choices.functional;
  result.program = compile(kernel, choices);
  isa::Launch launch{.program = result.program.get(),
                     .grid = options.grid,
                     .block = options.block,
                     .dynamic_shared_bytes = options.shared_bytes,
                     .memory = &state.memory,
                     .parameter_base = state.store_parameters(parameters),
                     .textures = &state.textures,
                     .independent_threads = state.config().core.independent_threads,
                     .core_count = state.config().cores,
                     .warps_per_core = state.config().core.max_warps,
                     .max_cycles = state.options.max_cycles,
                     .stop = &interrupt_flag(),
                     .print = state.options.print};
  const auto report = [&](u64 done) {
    if (state.options.progress) state.options.progress({number, result.name, done, options.grid.volume()});
  };
  if (state.options.progress) launch.progress = report;
  launch.prepare();
  result.registers_per_thread = result.program->registers_per_thread;
  result.shared_bytes = launch.shared_bytes;

  report(0);
  try {
    if (choices.functional) {
      if (state.gpu) state.gpu->flush();
      result.counters["core.ptx_warp_instructions"] = isa::run_functional(launch);
    } else {
      state.run_timed(launch, choices, result);
    }
  } catch (...) {
    report(options.grid.volume());
    throw;
  }
  report(options.grid.volume());
  return state.results.emplace_back(std::move(result));
}

}  // namespace warpline
