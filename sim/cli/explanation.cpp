#include "sim/cli/explanation.h"

#include <fmt/format.h>

#include <iostream>

#include "isa/base/errors.h"
#include "sim/explain/check/checker.h"
#include "sim/explain/export/exports.h"
#include "sim/explain/json.h"
#include "sim/explain/page/page.h"
#include "sim/explain/profile/tables.h"
#include "sim/explain/step/stepper.h"

namespace warpline::cli {
namespace {

using namespace explain;

class Explanation : public Report {
 public:
  void add_flags(Flags& flags) override {
    flags.section("Explaining (see docs/explaining.md)");
    flags.add("check", check_, "report stale reads, races and other misuses of memory; exit 1 if there are any");
    flags.add("profile", profile_, "print where the cycles and the bytes went, by line and by buffer; also in --json");
    flags.add("advise", advise_, "simulate the changes that the profile suggests, and rank them by what they gain");
    flags.add("profile-lines", "N", profile_lines_, "how many of the hottest lines to print; 20 by default", 1);
    flags.add("html", "FILE", html_, "write the profile, with charts, as one page that works offline");
    flags.add("step", "FILE", step_, "write a page that steps through a small run, cycle by cycle");
    flags.add("trace", "FILE", trace_, "write a timeline of every warp, for Perfetto");
    flags.add("vcd", "FILE", vcd_, "write waveforms of the cores and the memory side");
    flags.add("csv", "FILE", csv_, "write the counters, a row for each timed launch");
    flags.add("log", log_, "print what one warp does, cycle by cycle");
    flags.add("log-file", "FILE", log_file_, "write that log to a file instead");
    flags.add(
        "log-warp", "BLOCK:WARP", [this](const std::string& text) { choose_warp(text); },
        "the warp to log, by its numbers; by default the first of each launch");
    flags.add(
        "cores", "LIST", [this](const std::string& text) { window_.cores = Window::parse_ranges(text); },
        "limit the trace, waveforms, CSV, log, stepper and the page's timelines to these cores, such as 0-3,8");
    flags.add(
        "cycles", "RANGE", [this](const std::string& text) { window_.cycles = Window::parse_range(text); },
        "... and to these cycles, such as 100-900, which run on from launch to launch");
  }

  void begin(Device& device, const Workload* workload) override {
    const arch::GpuConfig& config = *device.gpu().config;
    log_ |= !log_file_.empty();
    profile_ |= advise_;
    workload_ = workload;
    check_flags(device);
    title_ = workload ? workload->file.filename().string() : "CUDA program";
    if (check_) checker_.emplace(device, workload != nullptr);
    if (profile_ || !html_.empty()) device.add_observer(profiler_);
    if (!html_.empty()) {
      page_ = &files_.emplace_back(html_);
      device.add_observer(timeline_.emplace(window_));
    }
    if (!step_.empty()) {
      stepper_ = &files_.emplace_back(step_);
      device.add_observer(recorder_.emplace(window_));
    }
    if (!trace_.empty()) exports_.push_back(make_trace(open(trace_), window_, workload ? nullptr : &device));
    if (!vcd_.empty()) exports_.push_back(make_waveforms(open(vcd_), window_, config));
    if (!csv_.empty()) exports_.push_back(make_counter_sheet(open(csv_), window_));
    if (log_) exports_.push_back(make_log(log_file_.empty() ? std::cout : open(log_file_), window_, logged_warp_));
    for (const auto& each : exports_) device.add_observer(*each, each->follows_overlap());
  }

  void add_statistics(const Device& device, Json& statistics) const override {
    add_to_statistics(statistics, profile_ ? &profiler_ : nullptr, *device.gpu().config, findings());
    if (advise_) add_to_statistics(statistics, trials(device));
  }

  int finish(Device& device, std::ostream& out) override {
    const bool was_timed =
        std::ranges::any_of(device.results(), [](const LaunchResult& launch) { return !launch.functional; });
    if (check_ && !was_timed && !device.results().empty())
      throw InputError("--check saw nothing: --skip left no launch to time");
    for (const auto& each : exports_) each->finish();
    if (profile_) {
      for (const KernelProfile& kernel : profiler_.kernels())
        out << profile_text(kernel, *device.gpu().config, profile_lines_);
    }
    if (advise_) out << trials_text(trials(device));
    if (check_) out << checker_->findings().text();
    if (page_) write_page(device, "");
    if (stepper_) write_stepper(device, "");
    for (OutputFile& file : files_) file.close();
    return check_ && !findings()->groups().empty() ? 1 : 0;
  }

  void commit() override {
    for (OutputFile& file : files_) file.commit();
  }

  // A run that faults, or spins until it is stopped, often does so because of what has been found.
  void abandon(Device& device, std::ostream& out, const std::string& cause) override {
    if (stepper_) {
      write_stepper(device, cause);
      stepper_->commit();
    }
    if (!check_) return;
    if (!findings()->groups().empty()) out << findings()->text() << std::flush;
    if (!page_) return;
    write_page(device, cause);
    page_->commit();
  }

 private:
  const Findings* findings() const { return check_ ? &checker_->findings() : nullptr; }

  const std::vector<Trial>& trials(const Device& device) const {
    if (trials_) return *trials_;
    DeviceOptions options = device.options();
    options.print = [](std::string_view) {};
    const Variant variant{"", std::make_shared<Workload>(*workload_), device.gpu()};
    return trials_.emplace(try_changes(measure(variant, options), profiler_, options));
  }

  void write_page(const Device& device, const std::string& failure) {
    page_->write(page_html({.title = title_,
                            .failure = failure,
                            .runs = {{"", device.gpu(), &profiler_, &*timeline_}},
                            .findings = findings(),
                            .trials = trials_ ? &*trials_ : nullptr}));
  }

  void write_stepper(const Device& device, const std::string& failure) {
    stepper_->write(stepper_html(title_, {{"", device.gpu(), recorder_->finish()}}, failure));
  }

  void choose_warp(std::string_view text) {
    constexpr u64 kLastWarp = 31;
    const size_t colon = text.find(':');
    logged_warp_.block = parse_count(text.substr(0, colon));
    if (colon != std::string_view::npos) logged_warp_.warp = parse_count(text.substr(colon + 1), 0, kLastWarp);
    log_ = true;
  }

  void check_flags(const Device& device) const {
    const bool takes_window = log_ || !(html_ + step_ + trace_ + vcd_ + csv_).empty();
    if ((device.options().functional || device.options().sample) && (check_ || profile_ || takes_window)) {
      throw InputError(
          fmt::format("--check, --profile, --advise, --html, --step, --trace, --vcd, --csv and --log watch the timed "
                      "model: drop {}",
                      device.options().sample ? "--sample" : "--functional"));
    }
    if (!window_.is_whole() && !takes_window) {
      throw InputError(
          "--cores and --cycles limit --trace, --vcd, --csv, --log, --step and --html, but none of those is given");
    }
    if (advise_ && !workload_) throw InputError("--advise runs its input many times, and so needs a workload");
    const u32 cores = device.gpu().config->cores;
    for (const Window::Range& range : window_.cores) {
      if (range.first >= cores)
        throw InputError(fmt::format("--cores: there is no core {}; the last is {}", range.first, cores - 1));
    }
  }

  std::ostream& open(const std::string& path) { return files_.emplace_back(path).stream(); }

  bool check_ = false, profile_ = false, advise_ = false, log_ = false;
  u64 profile_lines_ = 20;
  std::string html_, step_, trace_, vcd_, csv_, log_file_;
  LoggedWarp logged_warp_;
  Window window_;

  std::string title_;
  std::list<OutputFile> files_;
  OutputFile *page_ = nullptr, *stepper_ = nullptr;
  const Workload* workload_ = nullptr;
  mutable std::optional<std::vector<Trial>> trials_;
  mutable std::optional<Checker> checker_;
  Profiler profiler_;
  std::optional<Timeline> timeline_;
  std::optional<Recorder> recorder_;
  std::vector<std::unique_ptr<Export>> exports_;
};

}  // namespace

std::unique_ptr<Report> make_explanation() { return std::make_unique<Explanation>(); }

}  // namespace warpline::cli
