// Runs blocks functionally in a way that can be taken back, so that they can be timed if they prove to be new.
#pragma once

#include <optional>

#include "arch/gpu.h"
#include "isa/base/workers.h"
#include "isa/exec/footprint.h"
#include "isa/exec/functional.h"

namespace warpline::sample {

// What a functional run counted.
struct Work : isa::FunctionalCounts {
  Work& operator+=(const Work& other);

  u64 blocks = 0, sectors = 0, segments = 0;
};

class Trials {
 public:
  Trials(const isa::GlobalMemory& memory, Workers& workers) : workers_(workers), footprint_(memory, workers.count()) {}

  // Runs the blocks of a functional launch, `wave` at a time. Then `keep` or `undo` must follow, unless it returns
  // nothing: the blocks then fault, wait for another launch or use the host's memory, and have been undone.
  std::optional<Work> run(isa::Launch launch, u64 wave);
  // The blocks' footprint passes through the GPU's caches.
  arch::DramTraffic keep(arch::Gpu& gpu, bool warms_l2 = true);
  void undo();
  // Of the last trial, if it did not fail.
  const std::vector<double>& instructions_by_wave() const { return instructions_by_wave_; }

 private:
  Workers& workers_;
  isa::Footprint footprint_;
  std::vector<double> instructions_by_wave_;
  std::string printed_;
  std::function<void(std::string_view)> print_;
};

}  // namespace warpline::sample
