#include "sim/sweep/sweep.h"

#include <fmt/format.h>

#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>

#include "isa/base/workers.h"
#include "isa/exec/launch.h"
#include "sim/io/interrupt.h"
#include "sim/sweep/results.h"
#include "sim/sweep/workers.h"

namespace warpline::sweep {
namespace {

size_t print_failures(const std::vector<Point>& points) {
  constexpr size_t kMostShown = 10;
  size_t failures = 0;
  for (const Point& point : points) {
    if (point.error.empty() || ++failures > kMostShown) continue;
    std::cerr << fmt::format("warpline: failed: {}: {}\n", fmt::join(point.labels, ", "), point.error);
  }
  return failures;
}

class Sweep {
 public:
  Sweep(const Study& study, const SweepOptions& options, const std::filesystem::path& folder, std::ostream& out)
      : study_(study), options_(options), out_(out), store_(folder), points_(plan(study, store_)) {
    check_result_paths(store_);
    for (Point& point : points_) {
      if (!point.key.empty()) by_key_[point.key].push_back(&point);
    }
  }

  const std::vector<Point>& points() const { return points_; }

  Speedups run() {
    try {
      options_.slurm ? run_on_slurm() : run_here();
    } catch (const isa::Interrupted&) {
      allow_time_to_finish();
      for (const auto& [key, points] : by_key_) set_pending(key, !store_.result(key));
      write_results(study_, store_, points_);
      throw;
    }
    return write_results(study_, store_, points_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  void set_pending(const std::string& key, bool is_pending) {
    for (Point* point : by_key_.at(key)) {
      point->is_pending = is_pending;
      point->error.clear();
    }
  }

  Keys keys_to_run() {
    Keys keys;
    for (const Point& point : points_) {
      if (point.key.empty() || point.is_pending) continue;
      const std::optional<Record> result = store_.result(point.key);
      if (result && !(options_.retry && result->contains("error"))) continue;
      store_.forget_result(point.key);
      set_pending(point.key, true);
      keys.push_back(point.key);
    }
    out_ << fmt::format("{} points, {} to run\n", points_.size(), keys.size()) << std::flush;
    return keys;
  }

  void run_here() {
    const Keys keys = keys_to_run();
    size_t count = 0;
    run_locally(store_, keys, options_.jobs ? options_.jobs : usable_processors(), [&](const std::string& key) {
      set_pending(key, false);
      if (++count < keys.size()) write_results_so_far();
      out_ << fmt::format("[{}/{}] {}\n", count, keys.size(), fmt::join(by_key_.at(key)[0]->labels, ", "))
           << std::flush;
    });
  }

  // So that a sweep that is killed has a table too. It takes at most a fiftieth of the time.
  void write_results_so_far() {
    constexpr int kRestFactor = 50;
    const Clock::time_point start = Clock::now();
    if (start < next_writing_) return;
    write_results(study_, store_, points_);
    next_writing_ = start + kRestFactor * (Clock::now() - start);
  }

  void run_on_slurm() {
    const SlurmQueue queue(store_, study_.slurm, out_);
    queue.wait();  // for an earlier sweep's job
    const Keys keys = keys_to_run();
    if (keys.empty()) return;
    const std::string job = queue.submit(keys);
    out_ << "Submitted Slurm job " << job << ". It carries on after Ctrl-C: repeat this command to collect it.\n"
         << std::flush;
    queue.wait();
    for (const std::string& key : keys) set_pending(key, false);
  }

  const Study& study_;
  const SweepOptions& options_;
  std::ostream& out_;
  Store store_;
  std::vector<Point> points_;
  std::map<std::string, std::vector<Point*>> by_key_;
  Clock::time_point next_writing_;
};

}  // namespace

size_t run_study(const Study& study, const SweepOptions& options) {
  std::ostream out(options.quiet ? nullptr : std::cout.rdbuf());
  const std::filesystem::path folder = options.output.empty()
                                           ? std::filesystem::path(study.file).replace_extension(".sweep")
                                           : std::filesystem::path(options.output);
  Sweep sweep(study, options, folder, out);
  const Speedups speedups = sweep.run();
  if (study.names_baseline) out << speedup_text(study, sweep.points(), speedups);
  const size_t failures = print_failures(sweep.points());
  out << fmt::format("{} done, {} failed: {}/results.csv and results.html\n", sweep.points().size() - failures,
                     failures, folder.string());
  return failures;
}

}  // namespace warpline::sweep
