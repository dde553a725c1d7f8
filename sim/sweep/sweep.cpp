// `warpline sweep`
#include <fmt/format.h>
#include <sched.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/cli/flags.h"
#include "sim/io/files.h"
#include "sim/sweep/results.h"
#include "sim/sweep/workers.h"

namespace warpline::sweep {
namespace {

struct SweepFlags {
  std::string output, point;
  u64 jobs = 0;
  bool slurm = false, retry = false, quiet = false;
};

u64 usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Keys keys_to_run(const Store& store, const std::vector<Point>& points, bool retry) {
  Keys keys;
  std::set<std::string> seen;
  for (const Point& point : points) {
    if (point.key.empty() || !seen.insert(point.key).second) continue;
    const std::optional<Json> result = store.result(point.key);
    if (result && !(retry && result->contains("error"))) continue;
    store.forget_result(point.key);
    keys.push_back(point.key);
  }
  return keys;
}

size_t print_failures(const std::vector<Point>& points) {
  constexpr size_t kMostShown = 10;
  size_t failures = 0;
  for (const Point& point : points) {
    if (point.error.empty() || ++failures > kMostShown) continue;
    std::cerr << fmt::format("warpline: failed: {}: {}\n", fmt::join(point.labels, ", "), point.error);
  }
  return failures;
}

int run_study(const Study& study, const SweepFlags& flags) {
  std::ostream out(flags.quiet ? nullptr : std::cout.rdbuf());
  const std::filesystem::path folder = flags.output.empty()
                                           ? std::filesystem::path(study.file).replace_extension(".sweep")
                                           : std::filesystem::path(flags.output);
  const Store store(folder);
  std::vector<Point> points = plan(study, store);
  if (flags.slurm && has_slurm_job(store)) {
    out << "Waiting for the Slurm job of an earlier sweep in this folder." << '\n' << std::flush;
    wait_for_slurm(store);
  }
  const Keys keys = keys_to_run(store, points, flags.retry);
  out << fmt::format("{} points, {} to run", points.size(), keys.size()) << '\n' << std::flush;

  if (!flags.slurm) {
    std::map<std::string, const Point*> by_key;
    for (const Point& point : points) by_key.emplace(point.key, &point);
    size_t count = 0;
    run_locally(store, keys, flags.jobs ? flags.jobs : usable_cores(), [&](const std::string& key) {
      out << fmt::format("[{}/{}] {}", ++count, keys.size(), fmt::join(by_key[key]->labels, ", ")) << '\n'
          << std::flush;
    });
  } else if (!keys.empty()) {
    const std::string job = submit_to_slurm(store, keys, study.slurm);
    out << "Waiting for Slurm job " << job << ". It carries on after Ctrl-C: repeat this command to collect it." << '\n'
        << std::flush;
    wait_for_slurm(store);
  }

  write_results(study, store, points);
  const size_t failures = print_failures(points);
  out << fmt::format("{} done, {} failed: {}/results.csv and results.html\n", points.size() - failures, failures,
                     folder.string());
  return failures ? 1 : 0;
}

}  // namespace
}  // namespace warpline::sweep

namespace warpline::cli {

int sweep_command(const Words& words) {
  constexpr u64 kMostJobs = 4096;
  Flags flags("sweep STUDY.yaml [FLAGS]",
              "Runs workloads x GPUs x the values of settings, and writes a CSV file and a page of plots.\n"
              "Points that already have a result are not run again.");
  Words files;
  sweep::SweepFlags given;
  flags.operands("STUDY.yaml", files, 0, 1);
  flags.add("output,o", "DIR", given.output, "where the results are kept; STUDY.sweep by default");
  flags.add("jobs,j", "N", given.jobs, "points to run at once; one for each core by default", 1, kMostJobs);
  flags.add("slurm", given.slurm, "run the points as a Slurm job array");
  flags.add("retry", given.retry, "run the points that failed again");
  flags.add("quiet,q", given.quiet, "print only failures");
  flags.add("point", "DIR", given.point, "instead of a study, run one folder of a sweep's points/");
  if (!flags.parse(words)) return 0;
  if (files.empty() == given.point.empty()) throw InputError("expected STUDY.yaml or --point (--help says more)");
  if (given.slurm && given.jobs)
    throw InputError("--jobs is for local cores; the study's slurm.max_running limits Slurm");
  if (!files.empty()) return sweep::run_study(sweep::load_study(files[0]), given);
  sweep::run_point(given.point);
  return 0;
}

}  // namespace warpline::cli
