// Setting up a device's launches.
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "arch/settings.h"
#include "sim/device/state.h"
#include "sim/io/interrupt.h"
#include "sim/io/warning.h"

namespace warpline {
namespace {

constexpr u64 kConstantArgumentAlignment = 128;  // of OpenCL's widest type

}  // namespace

// `void scale<float>(float*)` gives `scale<float>`.
std::string short_kernel_name(const std::string& symbol) {
  std::string name = isa::demangle(symbol);
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  for (int depth = 0; name.ends_with(')') || (depth > 0 && !name.empty()); name.pop_back()) {
    depth += (name.back() == ')') - (name.back() == '(');
  }
  constexpr size_t kLongest = 60;
  if (name.size() <= kLongest) return name;
  std::string outside;
  int depth = 0;
  for (const char letter : name) {
    depth += letter == '<';
    if (depth == 0) outside += letter;
    depth -= letter == '>' && depth > 0;
  }
  while (outside.size() > kLongest && outside.find("::") != std::string::npos) outside.erase(0, outside.find("::") + 2);
  return name.ends_with('>') ? outside + "<...>" : outside;
}

Device::Device(GpuDescription gpu, DeviceOptions options) : state_(new State{std::move(gpu), std::move(options)}) {
  arch::validate(state_->config());
  if (state_->options.sample) state_->sampler.emplace(state_->memory, state_->workers);
  if (state_->options.print) return;
  state_->options.print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); };
}

Device::~Device() = default;

const GpuDescription& Device::gpu() const { return state_->description; }
const DeviceOptions& Device::options() const { return state_->options; }
Workers& Device::workers() { return state_->workers; }
const std::vector<LaunchResult>& Device::results() const { return state_->results; }

const std::vector<Transfer>& Device::transfers() const { return state_->transfers; }
void Device::record(const Transfer& transfer) { state_->transfers.push_back(transfer); }

void Device::add_observer(arch::Observer& observer, bool follows_overlap) {
  if (state_->sampler)
    throw InputError("a sampled run cannot be watched, since most of it is not timed: drop --sample");
  state_->observers.emplace_back(&observer, follows_overlap);
  if (state_->gpu) state_->gpu->add_observer(observer, follows_overlap);
}

arch::Gpu& Device::State::timed_gpu() {
  if (gpu) return *gpu;
  gpu = std::make_unique<arch::Gpu>(
      config(), memory, arch::GpuOptions{options.threads, options.reverse_order, options.memory, has_targets});
  for (const auto& [observer, follows_overlap] : observers) gpu->add_observer(*observer, follows_overlap);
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

// OpenCL's driver copies a __constant argument's buffer into the constant bank, and passes its place there.
void Device::State::bind_constant_arguments(QueuedLaunch& queued) {
  const isa::Program& program = *queued.result.program;
  const isa::Module& module = *program.module;
  u64 end = module.constant_bytes;
  for (const isa::Variable& parameter : program.definition->parameters) {
    u64 address = 0;
    if (!parameter.points_to_constant || parameter.bytes != sizeof address) continue;
    std::memcpy(&address, &queued.parameters[parameter.address], sizeof address);
    u64 offset = address - module.constant_base;
    if (const isa::Allocation* buffer = memory.find(address)) {
      offset = round_up(end, kConstantArgumentAlignment);
      end = offset + buffer->address + buffer->bytes - address;
      if (end > isa::kConstantBankBytes) {
        throw LaunchRefused(LaunchRefused::Cause::Resources,
                            fmt::format("kernel {}: {} does not fit the {} bytes of constant memory; make it __global",
                                        quote(program.name()), buffer->name, isa::kConstantBankBytes));
      }
      if (gpu) gpu->before_host_write(module.constant_base + offset, end - offset);
      std::memcpy(memory.host(module.constant_base + offset), buffer->host_at(address), end - offset);
    }
    if (address) std::memcpy(&queued.parameters[parameter.address], &offset, sizeof offset);
  }
  queued.launch.constant_argument_bytes = end - module.constant_bytes;
}

// As late as can be: it reads constant memory.
void Device::State::prepare(QueuedLaunch& queued) {
  if (std::exchange(queued.is_prepared, true)) return;
  bind_constant_arguments(queued);
  queued.launch.parameter_base = store_parameters(queued.parameters);
  queued.launch.prepare();
  queued.result.shared_bytes = queued.launch.shared_bytes;
}

void Device::start_launch(u64 tag, const KernelHandle& kernel, std::span<const u8> parameters,
                          const LaunchOptions& options) {
  State& state = *state_;
  const u64 number = state.results.size() + state.queue.size();
  LaunchOptions choices = options;
  choices.functional = state.is_functional(options) || number < state.options.skip || !options.is_counted;
  check_launch(kernel, choices);
  if (parameters.size() != kernel.definition->bytes) {
    throw InputError(fmt::format("kernel {} takes {} bytes of parameters, not {}", quote(kernel.definition->name),
                                 kernel.definition->bytes, parameters.size()));
  }
  LaunchResult result;
  result.kernel = kernel.definition->name;
  result.name = short_kernel_name(result.kernel);
  result.grid = grid_of(*kernel.definition, options);
  result.block = options.block;
  result.functional = choices.functional;
  result.is_pass = choices.pass != nullptr;
  result.stream = options.stream;
  result.program = compile(kernel, choices);
  result.registers_per_thread = result.program->registers_per_thread;
  isa::Launch launch{.program = result.program.get(), .grid = result.grid, .block = options.block};
  launch.cluster = cluster_of(*kernel.definition, options);
  launch.dynamic_shared_bytes = options.shared_bytes;
  launch.number = number + 1;
  launch.environment = options.environment;
  launch.memory = &state.memory;
  launch.textures = &state.textures;
  launch.independent_threads = state.config().core.independent_threads;
  launch.core_count = state.config().cores;
  launch.warps_per_core = state.config().core.max_warps;
  launch.clock_mhz = static_cast<u32>(std::lround(state.config().clock_mhz));
  launch.max_cycles = state.options.max_cycles;
  launch.allow_stray_loads = state.options.allow_stray_loads;
  launch.warn = [](std::string_view message) { warn_once(std::string(message)); };
  launch.stop = &interrupt_flag();
  launch.print = options.print ? options.print : state.options.print;
  if (state.options.progress) {
    launch.progress = [&state, number, name = result.name, blocks = result.grid.volume()](u64 done) {
      state.options.progress({number, name, done, blocks});
    };
  }
  const u64 due = state.now + (choices.functional ? 0 : state.timed_gpu().launch_overhead(options.cache_actions));
  const bool may_sample = state.sampler && !choices.functional && !choices.pass;
  state.queue.push_back(
      {tag,
       due,
       choices,
       {parameters.begin(), parameters.end()},
       std::move(result),
       std::move(launch),
       may_sample ? state.program_for(kernel, true, state.compile_options(kernel, choices)) : nullptr});
}

LaunchResult Device::launch(const KernelHandle& kernel, std::span<const u8> parameters, const LaunchOptions& options) {
  if (!state_->queue.empty() || !state_->ended.empty()) throw InputError("other launches are still running");
  start_launch(0, kernel, parameters, options);
  const EndedLaunch ended = run_until(arch::kNever).value();
  if (ended.fault) throw Fault(*ended.fault);
  return options.is_counted ? state_->results.back() : LaunchResult{};
}

}  // namespace warpline
