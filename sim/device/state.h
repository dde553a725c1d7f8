// What a Device holds. Its members are spread over memory.cpp, modules.cpp and launches.cpp.
#pragma once

#include "arch/gpu.h"
#include "sim/device.h"

namespace warpline {

struct Device::State {
  // The kernel, whether it is functional, the register limit and the loads' cache operator.
  using ProgramKey = std::tuple<const isa::FunctionDefinition*, bool, u32, isa::LoadCache>;

  const arch::GpuConfig& config() const { return *description.config; }
  bool is_functional(const LaunchOptions& launch) const { return launch.functional || options.functional; }
  // Throws InputError unless all the bytes lie in one allocation, or in one module's constants.
  u8* locate(DeviceAddress address, u64 bytes) const;
  // Built by the first timed launch.
  arch::Gpu& timed_gpu();
  std::shared_ptr<const isa::Program> program_for(const KernelHandle& kernel, const ProgramKey& key);
  DeviceAddress store_parameters(std::span<const u8> bytes);
  void run_timed(const isa::Launch& launch, const LaunchOptions& choices, LaunchResult& result);

  GpuDescription description;
  DeviceOptions options;
  isa::GlobalMemory memory;
  std::vector<DeviceRange> constant_banks;
  u64 data_share_bytes = 0, allocation_count = 0;
  DeviceAddress parameter_ring = 0;
  u64 next_parameters = 0;
  std::vector<isa::Texture> textures;
  std::map<u64, DeviceAddress> images;  // by handle
  std::map<ProgramKey, std::shared_ptr<const isa::Program>> programs;
  std::vector<LaunchResult> results;
  std::vector<arch::Observer*> observers;
  std::unique_ptr<arch::Gpu> gpu;
};

}  // namespace warpline
