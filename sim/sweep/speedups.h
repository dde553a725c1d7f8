// How much faster each point ran than its baseline.
#pragma once

#include "sim/sweep/plan.h"

namespace warpline::sweep {

// A configuration is a point without its workload. A figure is missing if a point that it needs has no time.
class Speedups {
 public:
  // `microseconds` has a time for each point, or 0.
  Speedups(const Study& study, const std::vector<Point>& points, const std::vector<double>& microseconds);

  std::optional<double> of_point(size_t point) const { return values_[point]; }
  // Over all workloads. Configurations are numbered like the first workload's points.
  std::optional<double> geometric_mean(size_t configuration) const;
  size_t configurations() const { return configurations_; }
  // "variant base, l1.ways 4"
  const std::string& baseline_name() const { return baseline_name_; }

 private:
  size_t configurations_;
  std::vector<std::optional<double>> values_;
  std::string baseline_name_;
};

// A column for each workload and one for the mean, and a row for each configuration.
std::string speedup_text(const Study& study, const std::vector<Point>& points, const Speedups& speedups);

}  // namespace warpline::sweep
