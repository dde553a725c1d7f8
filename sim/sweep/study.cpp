#include "sim/sweep/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "arch/settings.h"
#include "sim/io/number.h"
#include "sim/plugin.h"
#include "sim/workload/workload.h"

namespace warpline::sweep {
namespace {

// One value stands for a list of one.
std::vector<Yaml> one_or_more(const Yaml& value) {
  if (value.kind() == Yaml::Kind::Scalar) return {value};
  if (value.items().empty()) value.fail("expected at least one value");
  return value.items();
}

std::vector<Yaml> distinct_values(const Yaml& list) {
  std::vector<Yaml> values = one_or_more(list);
  std::set<std::string> seen;
  for (const Yaml& value : values) {
    if (!seen.insert(value_text(value)).second) value.fail(quote(value_text(value)) + " is listed twice");
  }
  return values;
}

std::vector<std::string> variable_keys() {
  arch::GpuConfig config;
  std::vector<std::string> keys = workload_options();
  for (const arch::Setting& setting : arch::settings_of(config)) keys.push_back(setting.path);
  return keys;
}

// Calls `visit(key, where, value)` for each entry, of nested maps too: `l1: {ways: 4}` is `l1.ways: 4`.
template <class Visit>
void for_each_setting(const Yaml& map, const std::vector<std::string>& keys, const Visit& visit,
                      const std::string& prefix = "") {
  for (const auto& [name, value] : map.entries()) {
    const std::string key = prefix + lower_case(name.text());
    if (std::ranges::count(keys, key)) {
      visit(key, name, value);
    } else if (value.is_map()) {
      for_each_setting(value, keys, visit, key + '.');
    } else {
      name.fail(unknown("setting", key, keys));
    }
  }
}

// A GPU's setting can be judged only with the others, when its point is planned.
void check_value(const std::string& key, const Yaml& value) {
  Workload workload;
  if (!set_workload_option(workload, key, value)) value_text(value);
}

std::vector<Axis> read_settings(const Yaml& settings) {
  std::vector<Axis> axes;
  for_each_setting(settings, variable_keys(), [&](const std::string& key, const Yaml& name, const Yaml& values) {
    if (std::ranges::count(axes, key, &Axis::name)) name.fail(key + " is listed twice");
    Axis& axis = axes.emplace_back(Axis{key});
    for (const Yaml& value : distinct_values(values)) {
      check_value(key, value);
      axis.values.push_back({value_text(value), {{key, value}}});
    }
  });
  return axes;
}

Axis read_variants(const Yaml& variants, const std::vector<Axis>& others) {
  if (variants.entries().empty()) variants.fail("expected at least one variant");
  const std::vector<std::string> keys = variable_keys();
  Axis axis{"variant"};
  for (const auto& [label, settings] : variants.entries()) {
    Assignments& assignments = axis.values.emplace_back(AxisValue{label.text()}).assignments;
    for_each_setting(settings, keys, [&](const std::string& key, const Yaml& name, const Yaml& value) {
      check_value(key, value);
      if (std::ranges::count(others, key, &Axis::name)) name.fail(key + " is under 'settings' too");
      if (!assignments.emplace(key, value).second) name.fail(key + " is listed twice");
    });
  }
  return axis;
}

std::vector<std::string> labels_along(const Study& study, size_t dimension) {
  std::vector<std::string> labels;
  if (dimension == 1) {
    for (const Yaml& gpu : study.gpus) labels.push_back(gpu.text());
  } else {
    for (const AxisValue& value : study.axes[dimension - 2].values) labels.push_back(value.label);
  }
  return labels;
}

void read_baseline(Study& study, const Yaml* baseline) {
  const std::vector<std::string> dimensions = dimensions_of(study);
  const auto fix = [&](size_t dimension, const Yaml& value) {
    const std::vector<std::string> labels = labels_along(study, dimension);
    auto found = std::ranges::find(labels, value_text(value));
    if (found == labels.end()) found = std::ranges::find(labels, lower_case(value_text(value)), lower_case);
    if (found == labels.end()) value.fail(unknown(dimensions[dimension], value_text(value), labels));
    study.baseline[dimension] = *found;
  };
  study.names_baseline = baseline;
  if (!baseline) {
    for (size_t i = 1; i < dimensions.size(); ++i) study.baseline[i] = labels_along(study, i)[0];
  } else if (baseline->kind() == Yaml::Kind::Scalar) {
    // It names a variant if there are any, or else a value of the last thing that varies.
    size_t last = dimensions.size() - 1;
    while (last > 1 && dimensions[last] != "variant" && labels_along(study, last).size() == 1) --last;
    fix(last, *baseline);
  } else {
    for_each_setting(*baseline, {dimensions.begin() + 1, dimensions.end()},
                     [&](const std::string& key, const Yaml&, const Yaml& value) {
                       fix(std::ranges::find(dimensions, key) - dimensions.begin(), value);
                     });
    if (study.baseline.empty()) baseline->fail("expected a variant's name, or values such as {gpu: h100, l1.ways: 4}");
  }
}

SlurmOptions read_slurm(const Yaml& entry) {
  entry.allow_keys({"flags", "max_tasks", "max_running"});
  SlurmOptions slurm;
  if (const Yaml* tasks = entry.find("max_tasks")) slurm.max_tasks = tasks->as_count(1, kMaxPoints);
  if (const Yaml* running = entry.find("max_running")) slurm.max_running = running->as_count(1, kMaxPoints);
  if (const Yaml* flags = entry.find("flags")) {
    for (const Yaml& flag : one_or_more(*flags)) {
      if (!flag.text().starts_with("--")) flag.fail("expected one of sbatch's long flags, such as --time=30");
      slurm.flags.push_back(flag.text());
    }
  }
  return slurm;
}

}  // namespace

std::vector<std::string> dimensions_of(const Study& study) {
  std::vector<std::string> names{"workload", "gpu"};
  for (const Axis& axis : study.axes) names.push_back(axis.name);
  return names;
}

std::string value_text(const Yaml& value) {
  if (!value.is_list()) return value.text();
  std::vector<std::string> items;
  for (const Yaml& item : value.items()) items.push_back(item.text());
  return fmt::format("[{}]", fmt::join(items, ", "));
}

Study load_study(const std::filesystem::path& file) {
  const Yaml document = Yaml::load(file);
  document.allow_keys({"workloads", "programs", "gpus", "settings", "variants", "baseline", "plugins", "max_cycles",
                       "skip", "sample", "slurm"});
  Study study{file};
  if (const Yaml* programs = document.find("programs")) study.programs = distinct_values(*programs);
  for (const Yaml& command : study.programs) one_or_more(command);
  if (study.programs.empty() || document.find("workloads"))
    study.workloads = distinct_values(document.require("workloads"));
  study.gpus = distinct_values(document.require("gpus"));
  for (const std::vector<Yaml>* names : {&study.workloads, &study.gpus}) {
    for (const Yaml& name : *names) name.text();
  }
  u64 points = 1;
  const auto multiply = [&](const Yaml& where, u64 count) {
    points *= count;
    if (points > kMaxPoints) where.fail("a study is limited to " + with_commas(kMaxPoints) + " points");
  };
  multiply(document.require("gpus"), (study.workloads.size() + study.programs.size()) * study.gpus.size());
  if (const Yaml* plugins = document.find("plugins")) {
    for (const Yaml& name : plugins->is_list() ? plugins->items() : one_or_more(*plugins)) {
      study.plugins.push_back(file.parent_path() / name.text());
      name.blame([&] { load_plugin(study.plugins.back()); });
    }
  }
  if (const Yaml* settings = document.find("settings")) {
    study.axes = read_settings(*settings);
    for (const Axis& axis : study.axes) multiply(*settings, axis.values.size());
  }
  if (const Yaml* variants = document.find("variants")) {
    study.axes.push_back(read_variants(*variants, study.axes));
    multiply(*variants, study.axes.back().values.size());
  }
  read_baseline(study, document.find("baseline"));
  if (const Yaml* cycles = document.find("max_cycles")) study.limits.max_cycles = cycles->as_count(1);
  if (const Yaml* skip = document.find("skip")) study.limits.skip = skip->as_count();
  if (const Yaml* sample = document.find("sample")) study.limits.sample = sample->as_flag();
  if (const Yaml* slurm = document.find("slurm")) study.slurm = read_slurm(*slurm);
  return study;
}

}  // namespace warpline::sweep
