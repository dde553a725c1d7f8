// Decides which launches are timed under --sample, and estimates the others from them. See docs/sampling.md.
#pragma once

#include <map>

#include "sim/sample/waves.h"

namespace warpline::sample {

class Sampler {
 public:
  struct Estimate {
    Figures figures;
    u64 timed_blocks = 0;
  };

  Sampler(const isa::GlobalMemory& memory, Workers& workers) : trials_(memory, workers) {}

  // Runs the launch, or returns nothing if the caller is to time it in full.
  std::optional<Estimate> try_to_estimate(const Task& task);
  // For any launch that has been timed in full.
  void after_timing(const isa::Launch& launch, const arch::LaunchResult& result, bool was_alone);

 private:
  // The launches of one kernel with one shape of block.
  struct Group {
    Samples samples{Samples::Growth::Unknown};
    std::vector<u64> uses;  // of each sample, since it or its twin was timed
    u64 launches = 0;
    double squared_errors = 0, checks = 0;  // of the guesses about launches that were then timed, beyond their doubt
    bool was_surprised = false;             // by the last of those
    bool overlaps = false;                  // with other launches, whose effect cannot be estimated
  };
  // A launch that the caller is timing.
  struct Pending {
    Numbers work;
    std::optional<Samples::Guess> guess;
  };
  using Key = std::tuple<const isa::Program*, std::array<u32, 5>>;

  static Key key_of(const isa::Launch& launch);
  static bool suffices(Group& group, const Samples::Guess& guess);
  static void learn(Group& group, const Pending& timed, Figures figures);

  Trials trials_;
  std::map<Key, Group> groups_;
  std::optional<Pending> pending_;
};

}  // namespace warpline::sample
