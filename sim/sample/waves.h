// Estimates a launch of many waves from a few of them. A wave here is as many blocks as the GPU holds at once.
#pragma once

#include "sim/sample/samples.h"
#include "sim/sample/trial.h"

namespace warpline::sample {

// A launch, prepared for both executors.
struct Task {
  arch::Gpu& gpu;  // idle
  const arch::GpuConfig& config;
  const isa::Launch &timed, &functional;
  arch::LaunchOptions options;
  u64 wave;
};

struct SampledWaves {
  Figures figures;
  std::optional<Work> work;  // unless a trial failed
  u64 timed_blocks = 0;
};

Figures figures_of(const arch::LaunchResult& timed);
constexpr size_t place_of(arch::Counter counter) { return Figures::kCounters + arch::Counters::index_of(counter); }
// Those counts that grow in proportion when there are more blocks of one kind.
std::vector<double> amounts_of(const Work& work);

bool has_many_waves(const Task& task);
// Runs all of its blocks, in order.
SampledWaves sample_waves(const Task& task, Trials& trials);

}  // namespace warpline::sample
