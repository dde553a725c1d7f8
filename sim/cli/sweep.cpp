#include "sim/sweep/sweep.h"

#include "sim/cli/flags.h"
#include "sim/sweep/store.h"

namespace warpline::cli {

int sweep_command(const Words& words) {
  constexpr u64 kMostJobs = 4096;
  Flags flags("sweep STUDY.yaml [FLAGS]",
              "Runs workloads x GPUs x the values of settings, and writes a CSV file and a page of plots.\n"
              "Points that already have a result are not run again.");
  Words files, plugins;
  std::string point;
  bool sample = false;
  sweep::SweepOptions given;
  flags.operands("STUDY.yaml", files, 0, 1);
  flags.add("output,o", "DIR", given.output, "where the results are kept; STUDY.sweep by default");
  flags.add("jobs,j", "N", given.jobs, "points to run at once; one for each core by default", 1, kMostJobs);
  flags.add("slurm", given.slurm, "run the points as a Slurm job array");
  flags.add("sample", sample, "estimate each point from some of its launches and waves, as `sample: true` does");
  flags.add("retry", given.retry, "run the points that failed again");
  flags.add("quiet,q", given.quiet, "print only failures");
  flags.add("point", "DIR", point, "instead of a study, run one folder of a sweep's points/");
  flags.add_plugin_flag(&plugins);
  if (!flags.parse(words)) return 0;
  if (files.empty() == point.empty()) throw InputError("expected STUDY.yaml or --point (--help says more)");
  if (given.slurm && given.jobs)
    throw InputError("--jobs is for local cores; the study's slurm.max_running limits Slurm");
  if (files.empty()) {
    if (!plugins.empty() || sample) throw InputError("a point runs as it was planned: drop --plugin and --sample");
    sweep::run_point(point);
    return 0;
  }
  sweep::Study study = sweep::load_study(files[0]);
  study.limits.sample |= sample;
  study.plugins.insert(study.plugins.begin(), plugins.begin(), plugins.end());
  return sweep::run_study(study, given) ? 1 : 0;
}

}  // namespace warpline::cli
