// A process's modules, kernels and launches.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/cuda/binary/device_code.h"
#include "sim/cuda/server/opencl_build.h"
#include "sim/cuda/server/process.h"

namespace warpline::cuda {
namespace {

constexpr u32 kPortableClusterBlocks = 8;

cudaError_t code_of(LaunchRefused::Cause cause) {
  switch (cause) {
    case LaunchRefused::Cause::KernelBounds: return cudaErrorInvalidValue;
    case LaunchRefused::Cause::Resources: return cudaErrorLaunchOutOfResources;
    case LaunchRefused::Cause::StaticSharedMemory: return cudaErrorInvalidPtx;
    case LaunchRefused::Cause::Cluster: return cudaErrorInvalidClusterSize;
    default: return cudaErrorInvalidConfiguration;
  }
}

// Whose machine code the GPU runs: 90 for sm_90. Other makers' GPUs claim a compute capability too, but NVIDIA's code
// since Volta needs independent threads.
u32 machine_architecture(const arch::GpuConfig& config) {
  return config.core.independent_threads ? std::lround(config.compute_capability * 10) : 0;
}

// 90 for "sm_90a".
u32 architecture_in(const std::string& target) {
  return std::strtoul(target.c_str() + std::min(target.find('_') + 1, target.size()), nullptr, 10);
}

}  // namespace

Process::Answer Process::serve(request::LoadModule request, const std::string& image) try {
  DeviceCode code = read_device_code(image, machine_architecture(session_.config()));
  if (const std::vector<std::string>& options = code.options.not_modelled; !options.empty())
    session_.warn(
        fmt::format("ptxas's {} is not modelled: kernels are lowered as without it", fmt::join(options, " ")));
  const std::string name = fmt::format("{}.{}.ptx", session_.program_name, ++session_.modules_loaded);
  modules_.push_back({device_.load_module(name, std::move(code.ptx), code.options.honoured),
                      code.options.honoured.compiler.load_cache == isa::LoadCache::Ca});
  return with_value(modules_.size() - 1);
} catch (const InputError& error) {
  if (!request.may_fail) throw;
  session_.warn(std::string("a module was not loaded: ") + error.what());
  const bool is_text = image.find('\0') >= image.size() - 1;
  return {{is_text ? cudaErrorInvalidPtx : cudaErrorNoKernelImageForDevice}, error.what()};
}

Process::Answer Process::serve(request::BuildOpenCl, const std::string& texts) try {
  std::vector<std::string> parts = texts_in(texts);
  parts.resize(3);
  const OpenClBuild build = build_opencl(parts[0], parts[1], parts[2]);
  for (const std::string& option : build.not_modelled) session_.warn("OpenCL's " + option + " is not modelled");
  return with_value(0, build.binary + '\0' + build.log);
} catch (const InputError& error) {
  return {{cudaErrorInvalidPtx}, error.what()};
}

Process::Answer Process::serve(request::UnloadModule request, const std::string&) {
  const ModuleHandle module = std::exchange(modules_.at(request.module).handle, nullptr);
  for (const auto& [name, variable] : module->variables) shared_variables_.erase(variable.address);
  device_.unload_module(module);
  return {};
}

Process::Answer Process::serve(request::ListKernels request, const std::string&) {
  Answer answer;
  for (const isa::FunctionDefinition& function : modules_.at(request.module).handle->functions) {
    if (function.is_kernel) answer.data += function.name + '\0';
  }
  return answer;
}

Process::Answer Process::serve(request::FindSymbol request, const std::string& name) {
  const ModuleHandle& module = modules_.at(request.module).handle;
  const isa::Variable* variable = module->find_variable(name);
  using Storage = isa::Variable::Storage;
  if (!variable || variable->is_extern ||
      (variable->storage != Storage::Global && variable->storage != Storage::Constant))
    return {{cudaErrorSymbolNotFound}};
  const auto [address, bytes] = device_.find_symbol(module, name);
  if (variable->is_managed && shared_variables_.insert(address).second) {
    const std::string contents = serve(request::Read{{address}, {bytes}}, "").data;
    device_.share_with_host(address, session_.shared_file);
    device_.copy_to_device(address, contents.data(), bytes);
  }
  return with_value(0, bytes_of_value(SymbolFacts{address, bytes, variable->is_managed}));
}

Process::Answer Process::serve(request::FindKernel request, const std::string& name) {
  const ModuleHandle& module = modules_.at(request.module).handle;
  const std::optional<u32> index = module->find_function(name);
  if (!index || !module->functions[*index].is_kernel) return {{cudaErrorSymbolNotFound}};
  kernels_.push_back({find_kernel(module, name), request.module});
  Answer answer = with_value(kernels_.size() - 1);
  for (const isa::Variable& parameter : kernels_.back().handle.definition->parameters) {
    answer.data += bytes_of_value(Parameter{parameter.address, parameter.bytes});
  }
  return answer;
}

LaunchOptions Process::options_for(const KernelHandle& kernel, const Shape& shape) const {
  static const Workload unchanged;
  const Workload& workload = session_.options.workload;
  const Workload& chosen = is_wanted_kernel(workload.kernel, kernel.definition->name) ? workload : unchanged;
  LaunchOptions options{shape.grid, shape.block, shape.shared_bytes, chosen.max_registers, chosen.load_cache};
  options.shared_carveout_kib = chosen.shared_carveout_kib;
  if (shape.carveout_percent >= 0 && !chosen.shared_carveout_kib)
    options.shared_carveout_kib = std::ranges::max(session_.config().shared.sizes_kib) * shape.carveout_percent / 100;
  options.stack_bytes = shape.stack_bytes;
  options.cluster = shape.cluster;
  // NVIDIA's OpenCL driver has the first work-item here.
  std::ranges::copy(shape.first_item, &options.environment[3]);
  options.environment[6] = shape.axes;
  return options;
}

Process::Answer Process::serve(request::DescribeKernel request, const std::string&) {
  const auto& [kernel, module] = kernels_.at(request.kernel);
  LaunchOptions options = options_for(kernel, {});
  options.block = {std::max(1U, device_.largest_block(kernel, options))};
  const auto program = device_.compile(kernel, options);
  return with_value(0, bytes_of_value(KernelFacts{.static_shared_bytes = program->static_shared_bytes,
                                                  .constant_bytes = kernel.module->constant_bytes,
                                                  .local_bytes = program->local_bytes,
                                                  .registers = device_.registers_of(kernel, options),
                                                  .max_threads = options.block.x,
                                                  .architecture = architecture_in(kernel.module->target),
                                                  .caches_global_loads = modules_[module].caches_global_loads,
                                                  .needs_cluster = kernel.definition->needs_cluster,
                                                  .required_block = kernel.definition->required_block,
                                                  .required_cluster = kernel.definition->required_cluster}));
}

u32 Process::most_dynamic_shared_bytes(const KernelHandle& kernel, const Shape& shape) {
  if (shape.max_shared_bytes) return *shape.max_shared_bytes;
  const u32 taken = device_.compile(kernel, options_for(kernel, shape))->static_shared_bytes;
  const u32 all = value_in<DeviceFacts>(serve(request::Describe{}, "").data).max_shared_bytes_per_block;
  return std::max(std::min(kDefaultSharedBytes, all), taken) - taken;
}

Process::Answer Process::serve(request::CountBlocks request, const std::string&) {
  const KernelHandle& kernel = kernels_.at(request.kernel).handle;
  if (request.shape.shared_bytes > most_dynamic_shared_bytes(kernel, request.shape)) return with_value(0);
  return with_value(device_.occupancy(kernel, options_for(kernel, request.shape)).blocks_per_core);
}

// A cluster of blocks lies within one of the GPU's clusters of cores.
Process::Answer Process::serve(request::CountClusters request, const std::string&) {
  const arch::GpuConfig& config = session_.config();
  const isa::FunctionDefinition& kernel = *kernels_.at(request.kernel).handle.definition;
  const u64 size = request.shape.cluster.value_or(kernel.required_cluster.value_or(isa::Dim3{})).volume();
  const u32 most = request.shape.allows_large_clusters ? 2 * kPortableClusterBlocks : kPortableClusterBlocks;
  if (size == 0 || size > most) return {{cudaErrorInvalidClusterSize}};
  const u64 blocks = serve(request::CountBlocks{request.kernel, request.shape}, "").head.value;
  u64 clusters = 0;
  for (u32 index = 0; index < config.clusters; ++index)
    clusters += (config.cores + index) / config.clusters * blocks / size;
  return with_value(clusters);
}

Process::Answer Process::serve(request::CheckLaunch request, const std::string&) {
  const KernelHandle& kernel = kernels_.at(request.kernel).handle;
  const Shape& shape = request.shape;
  const auto refuse = [&](cudaError_t error, const std::string& why) {
    session_.warn(fmt::format("launch of {} refused: {}", quote(isa::demangle(kernel.definition->name)), why));
    return Answer{{error}};
  };
  if (shape.shared_bytes && shape.shared_bytes > most_dynamic_shared_bytes(kernel, shape)) {
    return refuse(cudaErrorInvalidValue, fmt::format("{} bytes of dynamic shared memory exceed the kernel's {}; see "
                                                     "cudaFuncAttributeMaxDynamicSharedMemorySize",
                                                     shape.shared_bytes, most_dynamic_shared_bytes(kernel, shape)));
  }
  const std::optional<isa::Dim3> cluster = shape.cluster ? shape.cluster : kernel.definition->required_cluster;
  if (cluster && cluster->volume() > kPortableClusterBlocks && !shape.allows_large_clusters) {
    return refuse(cudaErrorInvalidClusterSize,
                  "a cluster of over 8 blocks needs cudaFuncAttributeNonPortableClusterSizeAllowed");
  }
  try {
    device_.check_launch(kernel, options_for(kernel, shape));
  } catch (const LaunchRefused& refusal) {
    return refuse(code_of(refusal.cause), refusal.what());
  }
  if (!shape.is_cooperative) return {};
  const u64 most = u64{session_.config().cores} * device_.occupancy(kernel, options_for(kernel, shape)).blocks_per_core;
  if (shape.grid.volume() <= most) return {};
  return refuse(cudaErrorCooperativeLaunchTooLarge,
                fmt::format("a cooperative launch's blocks must all be resident, and only {} fit", most));
}

Timeline::Work Process::work_for(const work::Kernel& launch, const std::string& parameters,
                                 const request::Submit& submit) {
  const KernelHandle kernel = kernels_[launch.kernel].handle;
  LaunchOptions options = options_for(kernel, launch.shape);
  options.stream = submit.stream;
  options.priority = submit.priority;
  options.is_counted = session_.is_marked;
  options.print = [this](std::string_view text) { printed_ += text; };
  std::vector<u8> padded(parameters.begin(), parameters.end());
  padded.resize(kernel.definition->bytes);

  Timeline::Work work{Timeline::Engine::Cores};
  if (launch.shape.is_cooperative) {
    // The grid's barrier, which the driver names in %envreg1 and %envreg2.
    constexpr u64 kBarrierBytes = 64;
    const u64 barrier = *allocations_.insert(device_.allocate(kBarrierBytes, "the grid's barrier")).first;
    device_.fill(barrier, 0, kBarrierBytes);
    options.environment[1] = barrier >> 32;
    options.environment[2] = static_cast<u32>(barrier);
    work = work_for(work::Free{barrier}, "", submit.stream);
    work.engine = Timeline::Engine::Cores;
  }
  work.start = [=, this](WorkId id) {
    update_images();
    if (session_.options.before_launch && options.is_counted) session_.options.before_launch(kernel, padded, options);
    device_.start_launch(id, kernel, padded, options);
    return true;
  };
  return work;
}

}  // namespace warpline::cuda
