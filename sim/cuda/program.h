// Runs a whole CUDA or OpenCL program, or a script that starts some, on a simulated GPU.
#pragma once

#include <filesystem>

#include "sim/device.h"
#include "sim/workload/workload.h"

namespace warpline::cuda {

struct ProgramOptions {
  Workload workload;                     // its `command`, and its options in place of what the kernels were built with
  std::filesystem::path output, errors;  // where its two streams go, if not to ours
  // Sees each launch that counts as it is about to start, with all that it follows done.
  std::function<void(const KernelHandle&, std::span<const u8> parameters, const LaunchOptions&)> before_launch;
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
// The same with its output kept in `log`. Throws Fault, with the end of that, unless it succeeds.
void run_program_quietly(Device& device, ProgramOptions options, const std::filesystem::path& log);

// Whether `wanted` is empty, or is the kernel's name in the PTX or in C++.
bool is_wanted_kernel(const std::string& wanted, const std::string& kernel);

}  // namespace warpline::cuda
