// What a Device holds. Its members are spread over the files beside this one.
#pragma once

#include <deque>
#include <list>

#include "arch/gpu.h"
#include "sim/device.h"
#include "sim/sample/sampler.h"

namespace warpline {

struct Device::State {
  struct LoadedModule {
    std::optional<BinaryOptions> binary;
    // By kernel, whether it is functional, and how it was compiled.
    std::map<std::tuple<const isa::FunctionDefinition*, bool, isa::CompileOptions>, std::shared_ptr<const isa::Program>>
        programs;
  };

  // A launch from `start_launch` to its end.
  struct QueuedLaunch {
    u64 tag, due;  // the cycle at which its overhead has passed
    LaunchOptions options;
    std::vector<u8> parameters;
    LaunchResult result;
    isa::Launch launch;
    std::shared_ptr<const isa::Program> functional_program;  // if it may be sampled
    bool is_prepared = false, is_running = false;
    bool has_had_company = false;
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
  void bind_constant_arguments(QueuedLaunch& queued);
  void prepare(QueuedLaunch& queued);
  // queue.cpp
  void start_due_launches();
  bool try_to_start(QueuedLaunch& queued);
  bool try_to_estimate(QueuedLaunch& queued, const arch::LaunchOptions& choices);
  void run_cores(u64 until, bool has_more_work);
  void end(QueuedLaunch& queued, const Fault* fault);
  void end_timed(QueuedLaunch& queued, const arch::LaunchResult& timed);
  void end_all_running(const Fault& fault);

  GpuDescription description;
  DeviceOptions options;
  isa::GlobalMemory memory{u64{config().dram.size_mib} << 20};
  std::vector<DeviceRange> constant_banks;
  u64 data_share_bytes = 0, allocation_count = 0;
  DeviceAddress parameter_ring = 0;
  u64 next_parameters = 0;
  u32 l2_fetch_bytes = 0;  // 0: as the GPU has it
  std::vector<isa::Texture> textures;
  std::map<u64, DeviceAddress> images;  // by handle
  std::map<ModuleHandle, LoadedModule> modules;
  std::vector<LaunchResult> results;
  std::vector<Transfer> transfers;
  u64 now = 0;
  std::list<QueuedLaunch> queue;
  std::deque<EndedLaunch> ended;                            // of which the caller has not heard
  std::vector<std::pair<arch::Observer*, bool>> observers;  // and whether each follows overlap
  MemoryWatcher* memory_watcher = nullptr;
  bool has_targets = false;
  std::unique_ptr<arch::Gpu> gpu;
  Workers workers{options.threads};
  std::optional<sample::Sampler> sampler;
};

Occupancy public_occupancy(const arch::Occupancy& occupancy);
// What a launch and its kernel's directives come to, in blocks.
std::optional<isa::Dim3> cluster_of(const isa::FunctionDefinition& kernel, const LaunchOptions& options);
isa::Dim3 grid_of(const isa::FunctionDefinition& kernel, const LaunchOptions& options);

}  // namespace warpline
