#include "sim/cli/run_flags.h"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "isa/base/workers.h"
#include "isa/exec/launch.h"
#include "sim/cli/explanation.h"
#include "sim/cli/progress_bar.h"
#include "sim/io/interrupt.h"
#include "sim/statistics.h"
#include "sim/workload/workload.h"

namespace warpline::cli {

RunFlags::RunFlags() { reports.push_back(make_explanation()); }

void RunFlags::add_gpu_flags(Flags& flags) {
  flags.add("gpu", "NAME|FILE", gpu, "a preset (see 'warpline gpus') or a YAML file; h100 by default");
  flags.add("set", "KEY=VALUE", overrides, "override one setting (see 'warpline reference settings'); may be repeated");
  flags.add_plugin_flag();
}

void RunFlags::add_simulation_flags(Flags& flags) {
  flags.add("skip", "N", skip, "run the first N launches for their values only, and time the rest");
  flags.add("sample", sample, "time some launches and some waves of large ones, and estimate the rest");
  flags.add("max-cycles", "N", max_cycles, "fail once a launch has run this long", 1);
  flags.add("allow-stray-loads", allow_stray_loads, "a load from outside every buffer gives zeros and a warning");
  flags.add("threads", "N", threads, "host threads; by default as many as pay. Results do not depend on it", 1,
            kMostThreads);
  flags.add("quiet,q", quiet, "print no summary and no progress bar");
}

void RunFlags::add_to(Flags& flags) {
  flags.add("json", "FILE", json, "write the statistics: every counter, and the resolved settings");
  add_gpu_flags(flags);
  flags.add("functional", functional, "values only: no timing, no caches");
  add_simulation_flags(flags);
  for (const auto& report : reports) report->add_flags(flags);
}

DeviceOptions RunFlags::device_options() const {
  if (sample && functional) throw InputError("--sample estimates the timing, which --functional leaves out: drop one");
  DeviceOptions options{
      .functional = functional, .skip = skip, .max_cycles = max_cycles, .threads = static_cast<u32>(threads)};
  options.allow_stray_loads = allow_stray_loads;
  options.sample = sample;
  if (!quiet && isatty(STDERR_FILENO)) options.progress = make_progress_bar();
  return options;
}

Simulation::Simulation(RunFlags& flags, const Workload* workload)
    : flags_(flags), workload_(workload), device_(flags.load_gpu(), flags.device_options()) {
  if (!flags.json.empty()) json_.emplace(flags.json);
  for (const auto& report : flags.reports) report->begin(device_, workload);
}

void Simulation::abandon(std::ostream& out, const std::string& cause) {
  for (const auto& report : flags_.reports) report->abandon(device_, out, cause);
}

void Simulation::watch(std::ostream& out, const std::function<void()>& work) {
  try {
    work();
  } catch (const Fault& fault) {
    abandon(out, fault.what());
    throw;
  } catch (const isa::Interrupted& stop) {
    allow_time_to_finish();
    abandon(out, stop.what());
    throw;
  }
}

int Simulation::finish(std::ostream& out) {
  throw_if_interrupted();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (!flags_.quiet) out << summary_text(device_, seconds) << std::flush;
  if (json_) {
    Json statistics = statistics_json(device_, seconds, workload_);
    for (const auto& report : flags_.reports) report->add_statistics(device_, statistics);
    json_->write(json_text(statistics));
    json_->close();
  }
  int status = 0;
  for (const auto& report : flags_.reports) status = std::max(status, report->finish(device_, out));
  if (!out.flush()) throw InputError("cannot write the summary: the disk may be full");
  check_standard_output();
  for (const auto& report : flags_.reports) report->commit();
  if (json_) json_->commit();
  return status;
}

}  // namespace warpline::cli
