// A study file: workloads x GPUs x the values of some settings.
#pragma once

#include "sim/io/yaml.h"

namespace warpline::sweep {

constexpr u64 kMaxPoints = 100'000;

struct Axis {
  std::string setting;
  std::vector<std::string> values;  // as --set takes them
};

// What a run is told besides its workload and GPU.
struct RunLimits {
  u64 max_cycles = 0, skip = 0;
};

struct SlurmOptions {
  std::vector<std::string> flags;  // for sbatch
  u64 max_tasks = 1000;            // Slurm's default limit on an array
  u64 max_running = 0;
};

struct Study {
  std::filesystem::path file;
  std::vector<Yaml> workloads, gpus;
  std::vector<Axis> axes;
  RunLimits limits;
  SlurmOptions slurm;
};

// Throws InputError with the file, line and column.
Study load_study(const std::filesystem::path& file);

}  // namespace warpline::sweep
