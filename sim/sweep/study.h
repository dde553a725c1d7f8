// A study file: workloads x GPUs x the values of some settings x named variants.
#pragma once

#include <map>

#include "sim/io/yaml.h"

namespace warpline::sweep {

constexpr u64 kMaxPoints = 100'000;

// By key: a GPU's setting, or one of `workload_options`.
using Assignments = std::map<std::string, Yaml>;

struct AxisValue {
  std::string label;
  Assignments assignments;
};

// A setting, or "variant".
struct Axis {
  std::string name;
  std::vector<AxisValue> values;
};

// What a run is told besides its workload and GPU.
struct RunLimits {
  u64 max_cycles = 0, skip = 0;
  bool sample = false;
};

struct SlurmOptions {
  std::vector<std::string> flags;  // for sbatch
  u64 max_tasks = 1000;            // Slurm's default limit on an array
  u64 max_running = 0;
};

struct Study {
  std::filesystem::path file;
  std::vector<Yaml> workloads, gpus;
  std::vector<Yaml> programs;  // each a command, as a list of words
  std::vector<Axis> axes;
  // Labels, by their dimensions' numbers. A point's baseline has these, and is otherwise the same point.
  std::map<size_t, std::string> baseline;
  bool names_baseline = false;
  std::vector<std::filesystem::path> plugins;
  RunLimits limits;
  SlurmOptions slurm;
};

// "workload", "gpu", and each axis.
std::vector<std::string> dimensions_of(const Study& study);

// As --set takes it.
std::string value_text(const Yaml& value);

// Loads the study's plug-ins too. Throws InputError with the file, line and column.
Study load_study(const std::filesystem::path& file);

}  // namespace warpline::sweep
