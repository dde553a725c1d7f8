// Runs a workload on a device.
#pragma once

#include <list>

#include "sim/device.h"
#include "sim/io/files.h"
#include "sim/workload/workload.h"

namespace warpline {

// The device and the workload must outlive this.
class WorkloadRunner {
 public:
  // Loads the module, fills the buffers and checks every launch, so that bad input shows before any time is spent.
  WorkloadRunner(Device& device, const Workload& workload);

  // The results are the device's.
  void run();

  const ModuleHandle& module() const { return module_; }
  // In the order of Workload::buffers.
  const std::vector<DeviceRange>& buffers() const { return buffers_; }
  std::span<const u8> contents(std::string_view buffer) const;
  // Writes each buffer to FOLDER/NAME.bin, and a target to NAME.png too. The files appear when they are committed.
  std::list<OutputFile> dump(const std::filesystem::path& folder) const;

 private:
  struct PreparedLaunch {
    KernelHandle kernel;
    std::vector<u8> parameters;
    LaunchOptions options;
  };

  DeviceRange place(const BufferSpec& buffer);
  isa::Texture texture_of(const TextureSpec& spec) const;

  Device& device_;
  const Workload& workload_;
  ModuleHandle module_;
  std::vector<DeviceRange> buffers_;
  std::vector<PreparedLaunch> launches_;
};

inline std::filesystem::path dump_path(const std::filesystem::path& folder, const BufferSpec& buffer) {
  return folder / (buffer.name + ".bin");
}

inline std::filesystem::path picture_path(const std::filesystem::path& folder, const BufferSpec& target) {
  return folder / (target.name + ".png");
}

// The options of one of the workload's launches, before __local arguments add to its shared memory.
LaunchOptions launch_options(const Workload& workload, const LaunchSpec& launch);

// All in one step, on a device of its own.
std::vector<LaunchResult> run_workload(const Workload& workload, const GpuDescription& gpu,
                                       const DeviceOptions& options = {});

}  // namespace warpline
