#include "sim/sweep/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "arch/settings.h"
#include "sim/io/number.h"

namespace warpline::sweep {
namespace {

// One value stands for a list of one.
std::vector<Yaml> one_or_more(const Yaml& value) {
  if (value.kind() == Yaml::Kind::Scalar) return {value};
  if (value.items().empty()) value.fail("expected at least one value");
  return value.items();
}

std::string value_text(const Yaml& value) {
  if (!value.is_list()) return value.text();
  std::vector<std::string> items;
  for (const Yaml& item : value.items()) items.push_back(item.text());
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::vector<Yaml> distinct_values(const Yaml& list) {
  std::vector<Yaml> values = one_or_more(list);
  std::set<std::string> seen;
  for (const Yaml& value : values) {
    if (!seen.insert(value_text(value)).second) value.fail(quote(value_text(value)) + " is listed twice");
  }
  return values;
}

Axis read_axis(const Yaml& name, const Yaml& values) {
  arch::GpuConfig config;
  std::vector<std::string> paths;
  for (const arch::Setting& setting : arch::settings_of(config)) paths.push_back(setting.path);
  Axis axis{lower_case(name.text())};
  if (!std::ranges::count(paths, axis.setting)) name.fail(unknown("setting", name.text(), paths));
  for (const Yaml& value : distinct_values(values)) axis.values.push_back(value_text(value));
  return axis;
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

Study load_study(const std::filesystem::path& file) {
  const Yaml document = Yaml::load(file);
  document.allow_keys({"workloads", "gpus", "settings", "max_cycles", "skip", "slurm"});
  Study study{file, distinct_values(document.require("workloads")), distinct_values(document.require("gpus"))};
  for (const std::vector<Yaml>* names : {&study.workloads, &study.gpus}) {
    for (const Yaml& name : *names) name.text();
  }
  u64 points = 1;
  const auto multiply = [&](const Yaml& where, u64 count) {
    points *= count;
    if (points > kMaxPoints) where.fail("a study is limited to " + with_commas(kMaxPoints) + " points");
  };
  multiply(document.require("gpus"), study.workloads.size() * study.gpus.size());
  if (const Yaml* settings = document.find("settings")) {
    for (const auto& [name, values] : settings->entries()) {
      const Axis axis = read_axis(name, values);
      if (std::ranges::count(study.axes, axis.setting, &Axis::setting)) name.fail(axis.setting + " is listed twice");
      study.axes.push_back(axis);
      multiply(values, axis.values.size());
    }
  }
  if (const Yaml* cycles = document.find("max_cycles")) study.limits.max_cycles = cycles->as_count(1);
  if (const Yaml* skip = document.find("skip")) study.limits.skip = skip->as_count();
  if (const Yaml* slurm = document.find("slurm")) study.slurm = read_slurm(*slurm);
  return study;
}

}  // namespace warpline::sweep
