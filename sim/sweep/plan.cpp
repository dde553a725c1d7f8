#include "sim/sweep/plan.h"

#include <algorithm>

#include "sim/io/interrupt.h"
#include "sim/workload/workload.h"

namespace warpline::sweep {
namespace {

using Labels = std::vector<std::string>;

std::vector<Labels> combinations_of(const std::vector<Axis>& axes) {
  std::vector<Labels> all(1);
  for (const Axis& axis : axes) {
    std::vector<Labels> longer;
    for (const Labels& start : all) {
      for (const std::string& value : axis.values) longer.emplace_back(start).push_back(value);
    }
    all = std::move(longer);
  }
  return all;
}

GpuDescription gpu_for(const Study& study, const Yaml& name, const Labels& values) {
  Labels overrides;
  for (size_t i = 0; i < values.size(); ++i) overrides.push_back(study.axes[i].setting + '=' + values[i]);
  const std::filesystem::path file = study.file.parent_path() / name.text();
  const bool is_file =
      file.has_extension() || (exists(file) && !std::ranges::count(preset_names(), lower_case(name.text())));
  return name.blame([&] { return load_gpu(is_file ? file.string() : name.text(), overrides); });
}

// What `action` threw, or nothing.
template <class Action>
std::string error_from(Action action) {
  try {
    action();
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

std::vector<std::string> dimensions_of(const Study& study) {
  std::vector<std::string> names{"workload", "gpu"};
  for (const Axis& axis : study.axes) names.push_back(axis.setting);
  return names;
}

std::vector<Point> plan(const Study& study, const Store& store) {
  const std::vector<Labels> combinations = combinations_of(study.axes);
  std::vector<Point> points;
  for (const Yaml& file : study.workloads) {
    std::optional<Workload> workload;
    const std::string workload_error = error_from(
        [&] { workload = file.blame([&] { return load_workload(study.file.parent_path() / file.text()); }); });
    const std::string digest = workload ? store.add_workload(*workload) : "";
    for (const Yaml& name : study.gpus) {
      for (const Labels& values : combinations) {
        throw_if_interrupted();
        Point& point = points.emplace_back(Point{{file.text(), name.text()}});
        point.labels.insert(point.labels.end(), values.begin(), values.end());
        GpuDescription gpu;
        point.error = workload ? error_from([&] { gpu = gpu_for(study, name, values); }) : workload_error;
        if (point.error.empty()) point.key = store.add_point(digest, gpu, study.limits);
      }
    }
  }
  return points;
}

}  // namespace warpline::sweep
