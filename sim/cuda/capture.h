// Writes a program's launches as workloads. Each buffer keeps its address, so the pointers inside buffers stay true.
#pragma once

#include <filesystem>

#include "sim/cuda/program.h"

namespace warpline::cuda {

class Capture {
 public:
  Capture(Device& device, std::filesystem::path folder);

  // With the memory as it is now. Returns the workload's file; or, after a warning, none if no workload can say it.
  std::optional<std::filesystem::path> write(u64 number, const KernelHandle& kernel, std::span<const u8> parameters,
                                             const LaunchOptions& options);
  u64 count() const { return count_; }

 private:
  std::string source_of(const ModuleHandle& module);

  Device& device_;
  std::filesystem::path folder_;
  std::map<ModuleHandle, std::string> sources_;
  u64 count_ = 0;
};

struct CapturedKernel {
  Workload workload;
  u64 launch, launches;  // which one it is, and how many the kernel had
};

// Runs the program twice for its values, and gives the longest launch of each kernel that loads from global memory,
// the busiest kernel first. Their files are in `folder`.
std::vector<CapturedKernel> capture_longest_launches(const Workload& program, const GpuDescription& gpu, u64 skip,
                                                     const std::filesystem::path& folder);

}  // namespace warpline::cuda
