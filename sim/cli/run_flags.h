// What `run`, `compare` and `exec` share: their flags, and a device with the outputs that those flags ask for.
#pragma once

#include <chrono>
#include <list>

#include "sim/cli/flags.h"
#include "sim/device.h"
#include "sim/io/files.h"
#include "sim/statistics.h"

namespace warpline {
struct Workload;
}

namespace warpline::cli {

// A view of a run that brings its own flags. RunFlags's constructor makes one of each kind.
class Report {
 public:
  virtual ~Report() = default;

  virtual void add_flags(Flags& flags) = 0;
  // Before anything is allocated or launched: open files, add observers. Under `exec` there is no workload.
  virtual void begin(Device& device, const Workload* workload) = 0;
  // After the last launch, if --json was given.
  virtual void add_statistics(const Device&, Json& /*statistics*/) const {}
  // After the last launch and the summary: print, close files. Returns the exit status.
  virtual int finish(Device& device, std::ostream& out) = 0;
  // Once every output of the run is whole.
  virtual void commit() = 0;
  // Instead of those three, after a fault or Ctrl-C.
  virtual void abandon(Device& device, std::ostream& out, const std::string& cause) = 0;
};

struct RunFlags {
  RunFlags();

  // --gpu, --set and --plugin
  void add_gpu_flags(Flags& flags);
  // --max-cycles, --threads, --skip, --sample, --quiet
  void add_simulation_flags(Flags& flags);
  // Those above, --functional, --json and the reports'.
  void add_to(Flags& flags);

  GpuDescription load_gpu() const { return warpline::load_gpu(gpu, overrides); }
  // With a progress bar if standard error is a terminal.
  DeviceOptions device_options() const;

  std::string gpu = "h100", json;
  Words overrides;
  bool functional = false, quiet = false, allow_stray_loads = false, sample = false;
  u64 skip = 0, max_cycles = 0, threads = 0;
  std::vector<std::unique_ptr<Report>> reports;
};

// The flags and the workload must outlive this.
class Simulation {
 public:
  // Opens the outputs, so that a bad path shows at once, and begins the reports.
  explicit Simulation(RunFlags& flags, const Workload* workload = nullptr);

  Device& device() { return device_; }
  // Prints the summary, finishes the reports and writes the statistics. Returns the exit status.
  int finish(std::ostream& out);
  // Instead of `finish`: lets the reports say what they have seen.
  void abandon(std::ostream& out, const std::string& cause);
  // Calls `work`, and abandons the run if that faults or is interrupted.
  void watch(std::ostream& out, const std::function<void()>& work);

 private:
  RunFlags& flags_;
  const Workload* workload_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Device device_;
  std::optional<OutputFile> json_;
};

}  // namespace warpline::cli
