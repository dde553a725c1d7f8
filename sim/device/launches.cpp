// Running a device's launches.
#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "arch/settings.h"
#include "isa/exec/functional.h"
#include "sim/device/state.h"
#include "sim/io/interrupt.h"

namespace warpline {
namespace {

// `void scale<float>(float*)` gives `scale<float>`.
std::string short_name(const std::string& symbol) {
  std::string name = isa::demangle(symbol);
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  for (int depth = 0; name.ends_with(')') || (depth > 0 && !name.empty()); name.pop_back()) {
    depth += (name.back() == ')') - (name.back() == '(');
  }
  return name;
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
  const auto is_untimed = [](const isa::Instruction& in) {
    return in.kind == isa::Kind::Bulk || in.kind == isa::Kind::ClusterBarrier;
  };
  if (launch.cluster || std::ranges::any_of(launch.program->code, is_untimed)) {
    throw InputError("bulk copies and clusters run only with --functional");
  }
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
  result.grid = grid_of(*kernel.definition, options);
  result.block = options.block;
  result.functional = choices.functional;
  result.program = compile(kernel, choices);
  isa::Launch launch{.program = result.program.get(),
                     .grid = result.grid,
                     .block = options.block,
                     .cluster = cluster_of(*kernel.definition, options),
                     .dynamic_shared_bytes = options.shared_bytes,
                     .number = number + 1,
                     .memory = &state.memory,
                     .parameter_base = state.store_parameters(parameters),
                     .textures = &state.textures,
                     .independent_threads = state.config().core.independent_threads,
                     .core_count = state.config().cores,
                     .warps_per_core = state.config().core.max_warps,
                     .clock_mhz = static_cast<u32>(std::lround(state.config().clock_mhz)),
                     .max_cycles = state.options.max_cycles,
                     .stop = &interrupt_flag(),
                     .print = state.options.print};
  const auto report = [&](u64 done) {
    if (state.options.progress) state.options.progress({number, result.name, done, result.grid.volume()});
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
    report(result.grid.volume());
    throw;
  }
  report(result.grid.volume());
  return state.results.emplace_back(std::move(result));
}

}  // namespace warpline
