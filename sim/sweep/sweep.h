// Runs a study's points, and writes their results.
#pragma once

#include "sim/sweep/study.h"

namespace warpline::sweep {

struct SweepOptions {
  std::string output;  // the folder; STUDY.sweep if empty
  u64 jobs = 0;        // at once; 0: one for each core
  bool slurm = false, retry = false, quiet = false;
};

// Returns the number of points that failed. If it is interrupted, it still writes the results that there are.
size_t run_study(const Study& study, const SweepOptions& options);

}  // namespace warpline::sweep
