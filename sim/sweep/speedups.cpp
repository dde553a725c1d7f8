#include "sim/sweep/speedups.h"

#include <fmt/format.h>

#include <cmath>

#include "sim/explain/text.h"

namespace warpline::sweep {
namespace {

// Programs come after the workloads, and count as such.
size_t workloads_in(const Study& study) { return study.workloads.size() + study.programs.size(); }

std::string short_label(const Study& study, size_t index) {
  if (index >= study.workloads.size()) return value_text(study.programs[index - study.workloads.size()]);
  return std::filesystem::path(study.workloads[index].text()).stem();
}

bool is_varied(const Study& study, size_t dimension) {
  return (dimension == 1 ? study.gpus.size() : study.axes[dimension - 2].values.size()) > 1;
}

std::string speedup_cell(std::optional<double> speedup) { return speedup ? fmt::format("{:.3f}", *speedup) : "-"; }

}  // namespace

Speedups::Speedups(const Study& study, const std::vector<Point>& points, const std::vector<double>& microseconds)
    : configurations_(points.size() / workloads_in(study)), values_(points.size()) {
  std::map<std::vector<std::string>, double> times;
  for (size_t i = 0; i < points.size(); ++i) times[points[i].labels] = microseconds[i];
  for (size_t i = 0; i < points.size(); ++i) {
    std::vector<std::string> baseline = points[i].labels;
    for (const auto& [dimension, label] : study.baseline) baseline[dimension] = label;
    if (const double time = times.at(baseline); time > 0 && microseconds[i] > 0) values_[i] = time / microseconds[i];
  }
  for (const auto& [dimension, label] : study.baseline) {
    if (is_varied(study, dimension))
      baseline_name_ +=
          fmt::format("{}{} {}", baseline_name_.empty() ? "" : ", ", dimensions_of(study)[dimension], label);
  }
  if (baseline_name_.empty()) baseline_name_ = "itself";
}

std::optional<double> Speedups::geometric_mean(size_t configuration) const {
  double logarithms = 0, count = 0;
  for (size_t point = configuration; point < values_.size(); point += configurations_) {
    if (!values_[point]) return std::nullopt;
    logarithms += std::log(*values_[point]);
    ++count;
  }
  return std::exp(logarithms / count);
}

std::string speedup_text(const Study& study, const std::vector<Point>& points, const Speedups& speedups) {
  constexpr size_t kMostRows = 40, kMostWorkloads = 8, kLongestName = 40;
  if (speedups.configurations() > kMostRows) return "";
  const size_t workloads = workloads_in(study) > kMostWorkloads ? 0 : workloads_in(study);
  std::vector<explain::TableRow> rows{{""}};
  for (size_t i = 0; i < workloads; ++i) rows[0].push_back(explain::one_line(short_label(study, i), kLongestName));
  rows[0].emplace_back("geometric mean");
  for (size_t configuration = 0; configuration < speedups.configurations(); ++configuration) {
    std::vector<std::string> labels;
    for (size_t dimension = 1; dimension < points[0].labels.size(); ++dimension) {
      if (is_varied(study, dimension)) labels.push_back(points[configuration].labels[dimension]);
    }
    explain::TableRow& row = rows.emplace_back(1, explain::one_line(fmt::format("{}", fmt::join(labels, ", "))));
    for (size_t i = 0; i < workloads; ++i)
      row.push_back(speedup_cell(speedups.of_point(i * speedups.configurations() + configuration)));
    row.push_back(speedup_cell(speedups.geometric_mean(configuration)));
  }
  return fmt::format("\n{} over {}:\n{}\n", study.limits.sample ? "Estimated speed-up" : "Speed-up",
                     explain::one_line(speedups.baseline_name()), explain::table_text(rows, "<>"));
}

}  // namespace warpline::sweep
