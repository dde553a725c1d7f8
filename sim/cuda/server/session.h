// What the processes of one program have in common.
#pragma once

#include <exception>

#include "arch/config.h"
#include "sim/cuda/program.h"
#include "sim/cuda/server/descriptor.h"
#include "sim/cuda/server/timeline.h"

namespace warpline::cuda {

struct Session {
  Session(Device& device, const ProgramOptions& options, std::string program_name);

  const arch::GpuConfig& config() const { return *device.gpu().config; }
  u64 cycles_in(double nanoseconds) const;
  // Says each thing once.
  void warn(const std::string& message);

  Device& device;
  const ProgramOptions& options;
  const std::string program_name;
  const Descriptor shared_file;  // behind pinned and managed memory; an offset in it is a device address
  Timeline timeline{device};
  // The host's own work takes no simulated time: only its calls do, and its waits. So no result depends on how fast
  // the host really is.
  u64 host_cycle = device.now();
  bool is_marked = !options.workload.is_marked;
  u64 modules_loaded = 0;
  std::set<std::string> warnings;
  bool has_faulted = false;
  std::exception_ptr error;  // that has ended the run
};

}  // namespace warpline::cuda
