// --advise: simulates the changes that a profile suggests, and ranks them by what they gain.
#pragma once

#include "sim/explain/compare/comparison.h"
#include "sim/explain/profile/profiler.h"

namespace warpline::explain {

struct Trial {
  std::string change;                 // "bypass the L1"
  std::vector<std::string> settings;  // as `compare --variant` takes them
  bool is_for_architect = false;      // or else for the programmer
  std::string kernel;                 // with `line`, the code that it is about, if any
  u32 line = 0;
  u64 kernel_cycles = 0;
  double gain = 1;              // the workload's kernel cycles before, divided by those after
  bool changes_values = false;  // as a race, or the order of atomics, can
};

// `before` is the workload as it ran under `profiler`. The best come first. Changes that the GPU refuses are left out.
std::vector<Trial> try_changes(const Measurement& before, const Profiler& profiler, const DeviceOptions& options);

// A heading, and a row for each trial of the one kind.
std::vector<TableRow> trial_table(const std::vector<Trial>& trials, bool for_architect);
std::string trials_text(const std::vector<Trial>& trials);

}  // namespace warpline::explain
