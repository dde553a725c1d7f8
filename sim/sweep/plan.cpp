#include "sim/sweep/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/cuda/program.h"
#include "sim/io/interrupt.h"
#include "sim/workload/workload.h"

namespace warpline::sweep {
namespace {

// A value of each axis.
struct Combination {
  std::vector<std::string> labels;
  Assignments for_gpu, for_workload;
};

std::vector<Combination> combinations_of(const std::vector<Axis>& axes) {
  std::vector<Combination> all(1);
  for (const Axis& axis : axes) {
    std::vector<Combination> longer;
    for (const Combination& start : all) {
      for (const AxisValue& value : axis.values) {
        Combination& next = longer.emplace_back(start);
        next.labels.push_back(value.label);
        for (const auto& entry : value.assignments)
          (std::ranges::count(workload_options(), entry.first) ? next.for_workload : next.for_gpu).insert(entry);
      }
    }
    all = std::move(longer);
  }
  return all;
}

std::vector<std::string> as_overrides(const Assignments& assignments) {
  std::vector<std::string> overrides;
  for (const auto& [key, value] : assignments) overrides.push_back(key + '=' + value_text(value));
  return overrides;
}

GpuDescription gpu_for(const Study& study, const Yaml& name, const Assignments& assignments) {
  const std::filesystem::path file = study.file.parent_path() / name.text();
  const bool is_file =
      file.has_extension() || (exists(file) && !std::ranges::count(preset_names(), lower_case(name.text())));
  return name.blame([&] { return load_gpu(is_file ? file.string() : name.text(), as_overrides(assignments)); });
}

// It runs in the study's folder, so its `file` says which that is.
Workload program_in(const Study& study, const std::vector<std::string>& command) {
  Workload program{.file = std::filesystem::absolute(study.file), .command = command};
  const bool is_path = command[0].find('/') != std::string::npos;
  program.source = cuda::check_program({is_path ? (program.file.parent_path() / command[0]).string() : command[0]});
  return program;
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

std::vector<Point> plan(const Study& study, Store& store) {
  for (const std::filesystem::path& plugin : study.plugins) store.add_plugin(plugin);
  const std::vector<Combination> combinations = combinations_of(study.axes);
  std::vector<Point> points;
  const auto add_points = [&](const std::string& label, const Yaml& entry, const std::function<Workload()>& load) {
    std::optional<Workload> workload;
    const std::string workload_error = error_from([&] { workload = entry.blame(load); });
    std::map<std::vector<std::string>, std::string> digests;  // for each choice of the workload's options
    for (const Yaml& name : study.gpus) {
      for (const Combination& values : combinations) {
        throw_if_interrupted();
        Point& point = points.emplace_back(Point{{label, name.text()}});
        point.labels.insert(point.labels.end(), values.labels.begin(), values.labels.end());
        GpuDescription gpu;
        point.error = workload ? error_from([&] { gpu = gpu_for(study, name, values.for_gpu); }) : workload_error;
        if (!point.error.empty()) continue;
        std::string& digest = digests[as_overrides(values.for_workload)];
        if (digest.empty())
          digest = workload->command.empty() ? store.add_workload(*workload, values.for_workload)
                                             : store.add_program(*workload, values.for_workload);
        point.key = store.add_point(digest, gpu, study.limits);
      }
    }
  };
  for (const Yaml& file : study.workloads)
    add_points(file.text(), file, [&] { return load_workload(study.file.parent_path() / file.text()); });
  for (const Yaml& entry : study.programs) {
    std::vector<std::string> command;
    for (const Yaml& word : entry.is_list() ? entry.items() : std::vector{entry}) command.push_back(word.text());
    add_points(fmt::to_string(fmt::join(command, " ")), entry, [&] { return program_in(study, command); });
  }
  return points;
}

}  // namespace warpline::sweep
