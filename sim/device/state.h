// What a Device holds. Its members are spread over the files beside this one.
#pragma once

#include "arch/gpu.h"
#include "sim/device.h"

namespace warpline {

struct Device::State {
  struct LoadedModule {
    std::optional<BinaryOptions> binary;
    // By kernel, whether it is functional, and how it was compiled.
    std::map<std::tuple<const isa::FunctionDefinition*, bool, isa::CompileOptions>, std::shared_ptr<const isa::Program>>
        programs;
  };

  const arch::GpuConfig& config() const { return *description.config; }
  bool is_functional(const LaunchOptions& launch) const { return launch.functional || options.functional; }
  // Throws InputError unless all the bytes lie in one allocation, or in one module's constants.
  u8* locate(DeviceAddress address, u64 bytes) const;
  // Built by the first timed launch.
  arch::Gpu& timed_gpu();
  isa::CompileOptions compile_options(const KernelHandle& kernel, const LaunchOptions& launch);
  std::shared_ptr<const isa::Program> program_for(const KernelHandle& kernel, bool functional,
                                                  const isa::CompileOptions& choices);
  arch::BlockNeeds needs_of(const KernelHandle& kernel, const isa::Program& program, const LaunchOptions& launch);
  DeviceAddress store_parameters(std::span<const u8> bytes);
  void run_timed(const isa::Launch& launch, const LaunchOptions& choices, LaunchResult& result);

  GpuDescription description;
  DeviceOptions options;
  isa::GlobalMemory memory{u64{config().dram.size_mib} << 20};
  std::vector<DeviceRange> constant_banks;
  u64 data_share_bytes = 0, allocation_count = 0;
  DeviceAddress parameter_ring = 0;
  u64 next_parameters = 0;
  std::vector<isa::Texture> textures;
  std::map<u64, DeviceAddress> images;  // by handle
  std::map<ModuleHandle, LoadedModule> modules;
  std::vector<LaunchResult> results;
  std::vector<arch::Observer*> observers;
  std::unique_ptr<arch::Gpu> gpu;
};

Occupancy public_occupancy(const arch::Occupancy& occupancy);
// What a launch and its kernel's directives come to, in blocks.
std::optional<isa::Dim3> cluster_of(const isa::FunctionDefinition& kernel, const LaunchOptions& options);
isa::Dim3 grid_of(const isa::FunctionDefinition& kernel, const LaunchOptions& options);

}  // namespace warpline
