// Compiling a device's kernels, and whether a launch of one fits the GPU.
#include <fmt/format.h>

#include "arch/units.h"
#include "sim/device/state.h"
#include "sim/io/warning.h"

namespace warpline {
namespace {

using Cause = LaunchRefused::Cause;

std::string shape_text(isa::Dim3 shape) { return fmt::format("[{}, {}, {}]", shape.x, shape.y, shape.z); }

u32 threads_in(isa::Dim3 block) {
  return std::min<u64>(std::min<u64>(u64{block.x} * block.y, UINT32_MAX) * block.z, UINT32_MAX);
}

// The most registers that each thread can have, if one block is to fit a core.
u32 registers_that_fit(const arch::GpuConfig& config, u32 threads) {
  const u32 lanes = config.core.warps_per_wave * kWarpLanes, schedulers = config.core.schedulers;
  const u32 unit = config.registers.allocation_unit;
  return config.registers.count / schedulers / divide_up(divide_up(threads, lanes), schedulers) / unit * unit / lanes;
}

u32 most_threads_of(const arch::GpuConfig& config) {
  return std::min(config.core.max_threads_per_block, config.core.max_warps * kWarpLanes);
}

void check_shape(const arch::GpuConfig& config, const LaunchOptions& options) {
  const isa::Dim3 grid = options.grid;
  if (grid.x - 1 >= INT32_MAX || grid.y - 1 >= UINT16_MAX || grid.z - 1 >= UINT16_MAX) {
    throw LaunchRefused(Cause::Shape, fmt::format("a grid of {} is not between [1, 1, 1] and {}", shape_text(grid),
                                                  shape_text({INT32_MAX, UINT16_MAX, UINT16_MAX})));
  }
  if (threads_in(options.block) - 1 >= most_threads_of(config)) {
    throw LaunchRefused(Cause::Shape, fmt::format("a block of {} threads does not fit {}, which allows 1 to {}",
                                                  threads_in(options.block), config.name, most_threads_of(config)));
  }
  if (options.block.z > config.core.max_block_z) {
    throw LaunchRefused(Cause::Shape, fmt::format("a block of {} does not fit {}, which allows {} threads along z",
                                                  shape_text(options.block), config.name, config.core.max_block_z));
  }
}

void check_bounds(const isa::FunctionDefinition& kernel, isa::Dim3 block) {
  if (kernel.required_block && *kernel.required_block != block) {
    throw LaunchRefused(Cause::KernelBounds,
                        fmt::format("kernel {} needs a block of {} (.reqntid), not {}", quote(kernel.name),
                                    shape_text(*kernel.required_block), shape_text(block)));
  }
  if (kernel.max_threads && threads_in(block) > kernel.max_threads) {
    throw LaunchRefused(Cause::KernelBounds,
                        fmt::format("kernel {} allows blocks of up to {} threads (.maxntid), not {}",
                                    quote(kernel.name), kernel.max_threads, threads_in(block)));
  }
}

void check_cluster(const arch::GpuConfig& config, const isa::FunctionDefinition& kernel, const LaunchOptions& options) {
  const auto refuse = [&](const std::string& why) {
    throw LaunchRefused(Cause::Cluster, fmt::format("kernel {} {}", quote(kernel.name), why));
  };
  const std::optional<isa::Dim3> cluster = cluster_of(kernel, options);
  if (!cluster && kernel.needs_cluster) refuse("must be launched in clusters (.explicitcluster)");
  if (!cluster) return;
  if (kernel.required_cluster && cluster != kernel.required_cluster) {
    refuse(fmt::format("needs clusters of {} (.reqnctapercluster), not {}", shape_text(*kernel.required_cluster),
                       shape_text(*cluster)));
  }
  const u32 largest = arch::largest_cluster(config);
  if (largest == 0)
    refuse(
        fmt::format("is launched in thread block clusters, but {} has none (block_clusters.max_blocks)", config.name));
  const u32 most = std::min(kernel.max_cluster_blocks - 1, largest - 1) + 1;
  if (threads_in(*cluster) - 1 >= most) {
    refuse(fmt::format("can have clusters of 1 to {} blocks, not of {}", most, shape_text(*cluster)));
  }
  const isa::Dim3 grid = grid_of(kernel, options);
  if (grid.x % cluster->x || grid.y % cluster->y || grid.z % cluster->z) {
    refuse(fmt::format("has clusters of {}, which do not divide a grid of {}", shape_text(*cluster), shape_text(grid)));
  }
}

// ptxas lifts the limit only for code that is tied to one architecture, such as sm_90a.
void check_static_shared(const arch::GpuConfig& config, const isa::Program& program) {
  const u32 most = config.shared.max_static_kib << 10;
  if (program.static_shared_bytes <= most || program.module->target.ends_with('a')) return;
  throw LaunchRefused(
      Cause::StaticSharedMemory,
      fmt::format("kernel {} declares {} bytes of shared memory, but {} allows {}; more must be dynamic",
                  quote(program.name()), program.static_shared_bytes, config.name, most));
}

}  // namespace

std::optional<isa::Dim3> cluster_of(const isa::FunctionDefinition& kernel, const LaunchOptions& options) {
  return options.cluster ? options.cluster : kernel.required_cluster;
}

isa::Dim3 grid_of(const isa::FunctionDefinition& kernel, const LaunchOptions& options) {
  const isa::Dim3 unit = kernel.grid_counts_clusters ? cluster_of(kernel, options).value_or(isa::Dim3{}) : isa::Dim3{};
  return {options.grid.x * unit.x, options.grid.y * unit.y, options.grid.z * unit.z};
}

Occupancy public_occupancy(const arch::Occupancy& occupancy) {
  return {occupancy.blocks_per_core, occupancy.warps_per_core, occupancy.shared_kib << 10,
          std::string(occupancy.limiter)};
}

isa::CompileOptions Device::State::compile_options(const KernelHandle& kernel, const LaunchOptions& launch) {
  const std::optional<BinaryOptions>& binary = modules[kernel.module].binary;
  isa::CompileOptions choices = binary ? binary->compiler : isa::CompileOptions{};
  choices.target = config().target();
  choices.stack_bytes = launch.stack_bytes;
  if (launch.load_cache != isa::LoadCache::Default) {
    choices.load_cache = launch.load_cache == isa::LoadCache::AsWritten ? isa::LoadCache::Default : launch.load_cache;
    choices.forces_load_cache = false;
  }
  if (launch.max_registers) {
    choices.max_registers = launch.max_registers;
  } else if (binary && binary->registers.contains(kernel.definition->name)) {
    const u32 known = binary->registers.at(kernel.definition->name);
    if (known <= choices.target.max_registers) choices.known_registers = known;
  }
  return choices;
}

std::shared_ptr<const isa::Program> Device::State::program_for(const KernelHandle& kernel, bool functional,
                                                               const isa::CompileOptions& choices) {
  std::shared_ptr<const isa::Program>& program =
      modules[kernel.module].programs[{kernel.definition, functional, choices}];
  if (!program) {
    program = std::make_shared<isa::Program>(
        (functional ? isa::compile_functional : isa::compile)(kernel.module, *kernel.definition, choices));
    for (const std::string& warning : program->warnings) warn_once(warning);
  }
  return program;
}

arch::BlockNeeds Device::State::needs_of(const KernelHandle& kernel, const isa::Program& program,
                                         const LaunchOptions& launch) {
  const u64 dynamic_end = round_up(program.static_shared_bytes, program.dynamic_shared_alignment) + launch.shared_bytes;
  // Functional code has no registers of its own.
  const u32 registers =
      is_functional(launch) ? compile_options(kernel, launch).known_registers : program.registers_per_thread;
  return {.threads = threads_in(launch.block),
          .registers_per_thread = registers,
          .shared_bytes = launch.shared_bytes ? static_cast<u32>(std::min<u64>(dynamic_end, UINT32_MAX))
                                              : program.static_shared_bytes,
          .carveout_kib = launch.shared_carveout_kib};
}

isa::CompileOptions Device::compile_options(const KernelHandle& kernel, const LaunchOptions& options) {
  return state_->compile_options(kernel, options);
}

std::shared_ptr<const isa::Program> Device::compile(const KernelHandle& kernel, const LaunchOptions& options) {
  // Our allocator may want a few more registers than ptxas, which must not stop a launch that the real GPU runs.
  constexpr u32 kFewestRegisters = 16, kDoubtfulRegisters = 8;
  isa::CompileOptions choices = state_->compile_options(kernel, options);
  auto program = state_->program_for(kernel, state_->is_functional(options), choices);
  const u32 fitting = registers_that_fit(state_->config(), std::max(1U, threads_in(options.block)));
  if (program->registers_per_thread <= fitting || fitting < kFewestRegisters) return program;
  const bool is_in_doubt = !choices.known_registers && program->registers_per_thread <= fitting + kDoubtfulRegisters;
  // Source is compiled for its block, unless it has a limit of its own.
  if (state_->modules[kernel.module].binary ? !is_in_doubt : choices.max_registers != 0) return program;
  choices.max_registers = fitting;
  return state_->program_for(kernel, false, choices);
}

Occupancy Device::occupancy(const KernelHandle& kernel, const LaunchOptions& options) {
  const arch::BlockNeeds needs = state_->needs_of(kernel, *compile(kernel, options), options);
  try {
    return public_occupancy(arch::occupancy_of(state_->config(), needs));
  } catch (const InputError& error) {
    return {.limiter = error.what()};
  }
}

u32 Device::registers_of(const KernelHandle& kernel, const LaunchOptions& options) {
  return state_->needs_of(kernel, *compile(kernel, options), options).registers_per_thread;
}

u32 Device::largest_block(const KernelHandle& kernel, LaunchOptions options) {
  const isa::FunctionDefinition& definition = *kernel.definition;
  const u32 bound = definition.required_block ? threads_in(*definition.required_block) : definition.max_threads;
  u32 threads = bound ? std::min(bound, most_threads_of(state_->config())) : most_threads_of(state_->config());
  for (; threads > 0; threads = (threads - 1) / kWarpLanes * kWarpLanes) {
    options.block = {threads};
    if (registers_of(kernel, options) <= registers_that_fit(state_->config(), threads)) break;
  }
  return threads;
}

void Device::check_launch(const KernelHandle& kernel, const LaunchOptions& options) {
  check_shape(state_->config(), options);
  check_bounds(*kernel.definition, options.block);
  check_cluster(state_->config(), *kernel.definition, options);
  arch::check_units(state_->config(), *compile(kernel, options));
  check_static_shared(state_->config(), *compile(kernel, options));
  const Occupancy fit = occupancy(kernel, options);
  if (fit.blocks_per_core == 0) throw LaunchRefused(Cause::Resources, fit.limiter);
}

}  // namespace warpline
