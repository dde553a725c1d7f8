// Runs a whole CUDA or OpenCL program, or a script that starts some, on a simulated GPU.
#pragma once

#include <filesystem>

#include "sim/device.h"

namespace warpline::cuda {

struct ProgramOptions {
  std::vector<std::string> command;
  std::filesystem::path output, errors;  // where its two streams go, if not to ours
  bool marked = false;                   // times and counts only between cudaProfilerStart and cudaProfilerStop
  // For every kernel, in place of what it was built with.
  u32 max_registers = 0;
  isa::LoadCache load_cache = isa::LoadCache::Default;
  std::optional<u32> shared_carveout_kib;
  // Sees each launch as it is about to start, with all that it follows done, and may change it.
  std::function<void(KernelHandle&, std::span<const u8> parameters, LaunchOptions&)> before_launch;
};

struct ProgramResult {
  int status = 0;  // the program's, or 128 plus the signal that ended it
  bool has_faulted = false, used_gpu = false;
};

// Finds the program on PATH, and protects what its command line names from our outputs. Throws InputError if it
// cannot run.
std::filesystem::path check_program(const std::vector<std::string>& command);

// Faults and warnings go to standard error. Throws InputError if the program does something that is not supported.
ProgramResult run_program(Device& device, const ProgramOptions& options);

}  // namespace warpline::cuda
