#include <fmt/format.h>

#include <iostream>
#include <utility>

#include "isa/base/errors.h"
#include "sim/cli/run_flags.h"
#include "sim/cuda/capture.h"
#include "sim/explain/compare/variants.h"
#include "sim/explain/json.h"
#include "sim/explain/page/page.h"
#include "sim/explain/step/stepper.h"

namespace warpline::cli {
namespace {

struct CompareFlags {
  void add_to(Flags& flags) {
    flags.operands("WORKLOAD.yaml", request.workloads, 0);
    flags.add("gpu", "NAME|FILE", request.gpus, "a preset or a YAML file; h100 by default; repeat it to compare GPUs");
    flags.add("set", "KEY=VALUE", request.common, "override a setting in every variant; may be repeated");
    flags.add("vary", "KEY=A,B...", request.varied,
              "a variant for each value of a setting, or of the workload's load_cache, max_registers or "
              "shared_carveout_kib; may be repeated");
    flags.add("variant", "'KEY=VALUE ...'", request.bundles, "a variant that changes several keys; may be repeated");
    flags.add("per-load", per_load, "find out, for each global load, whether it should bypass the L1");
    flags.add("write-ptx", "FILE", ptx, "with --per-load: write the PTX with the chosen qualifiers");
    flags.add("max-simulations", "N", search.most_simulations, "with --per-load: end the search here; 64 by default",
              3);
    flags.add("accept-races", search.accepts_races,
              "with --per-load: let a load be cached though it then reads stale data");
    flags.add("kernel", "NAME", program.kernel, "of a program: vary and count this kernel alone");
    flags.add("marked", program.is_marked,
              "of a program: count only what lies between cudaProfilerStart and cudaProfilerStop");
    flags.add("json", "FILE", json, "write the verdict, and each variant's counters and settings");
    flags.add("html", "FILE", html,
              "write the comparison, with each variant's profile, as one page that works offline");
    flags.add("step", "FILE", step, "write a page that steps through two small variants side by side");
    flags.add(
        "cores", "LIST", [this](const std::string& text) { window.cores = explain::Window::parse_ranges(text); },
        "with --step: show these cores, such as 0-3");
    flags.add(
        "cycles", "RANGE", [this](const std::string& text) { window.cycles = explain::Window::parse_range(text); },
        "with --step: show these cycles, such as 100-900");
    flags.add_plugin_flag();
    run.add_simulation_flags(flags);
  }

  explain::VariantRequest request;
  Workload program;
  bool per_load = false;
  explain::PerLoadOptions search;
  std::string ptx, json, html, step;
  explain::Window window;
  RunFlags run;
};

std::vector<explain::Variant> checked_variants(CompareFlags& flags, const DeviceOptions& options) {
  if (!flags.ptx.empty() && !flags.per_load) throw InputError("--write-ptx needs --per-load");
  if (flags.search.accepts_races && !flags.per_load) throw InputError("--accept-races needs --per-load");
  if (options.sample && (flags.per_load || !(flags.html + flags.step).empty()))
    throw InputError("--per-load, --html and --step watch every launch being timed: drop --sample");
  if (flags.request.gpus.empty()) flags.request.gpus = {flags.run.gpu};
  std::vector<explain::Variant> variants = variants_of(flags.request);
  if (flags.per_load && variants.size() > 1)
    throw InputError("--per-load takes one workload and one GPU, without variants");
  if (!flags.per_load && variants.size() == 1) variants = l1_on_and_bypassed(variants[0]);
  if (!flags.window.is_whole() && flags.step.empty()) throw InputError("--cores and --cycles need --step");
  if (!flags.step.empty() && variants.size() != 2)
    throw InputError("--step shows two variants side by side: give it no more, and no --per-load");
  for (const explain::Variant& variant : variants) {
    if (variant.workload->command.empty() && options.skip >= variant.workload->launches.size())
      throw InputError("there is no timed launch to compare");
    check_variant(variant, options);
  }
  return variants;
}

std::string heading_of(const explain::VariantRequest& request, const explain::Variant& first) {
  const std::string workloads = request.workloads.size() > 1 ? explain::counted(request.workloads.size(), "workload")
                                                             : first.workload->file.filename().string();
  return explain::one_line(fmt::format(
      "{} on {}", workloads, request.gpus.size() > 1 ? explain::counted(request.gpus.size(), "GPU") : first.gpu.name));
}

void compare_variants(CompareFlags& flags) {
  const DeviceOptions options = flags.run.device_options();
  std::vector<explain::Variant> variants = checked_variants(flags, options);
  std::list<OutputFile> files;
  const auto open = [&](const std::string& path) { return path.empty() ? nullptr : &files.emplace_back(path); };
  OutputFile *ptx = open(flags.ptx), *json = open(flags.json), *html = open(flags.html), *step = open(flags.step);

  std::optional<explain::PerLoadResult> per_load;
  std::vector<explain::Measurement> measurements;
  if (flags.per_load) {
    per_load = choose_per_load(variants[0], options, flags.search);
    measurements = {per_load->as_written, per_load->all_on, per_load->all_off, per_load->best};
    variants.assign(measurements.begin(), measurements.end());
  }
  explain::Page page{.title = heading_of(flags.request, variants[0]), .per_load = per_load ? &*per_load : nullptr};
  std::list<explain::Profiler> profilers;
  std::list<explain::Timeline> timelines;
  std::vector<explain::SteppedRun> stepped;
  // The search has measured its variants already, but without watching them.
  if (html || !per_load) {
    measurements.clear();
    for (const explain::Variant& variant : variants) {
      std::vector<arch::Observer*> observers;
      if (html) {
        page.runs.push_back(
            {variant.name, variant.gpu, &profilers.emplace_back(), &timelines.emplace_back(explain::Window{})});
        observers = {&profilers.back(), &timelines.back()};
      }
      explain::Recorder recorder(flags.window);
      if (step) observers.push_back(&recorder);
      try {
        measurements.push_back(measure(variant, options, observers));
      } catch (const Fault& fault) {
        throw Fault(fmt::format("in variant {}: {}", quote(variant.name), fault.what()));
      }
      if (step) stepped.push_back({variant.name, variant.gpu, recorder.finish()});
    }
  }

  const explain::Verdict verdict = verdict_on(measurements);
  if (!flags.run.quiet) {
    std::cout << page.title << "\n\n" << comparison_text(measurements, verdict);
    if (per_load && !per_load->loads.empty())
      std::cout << '\n' << explain::table_text(per_load_table(*per_load), explain::kPerLoadAlignment);
    if (per_load) std::cout << '\n' << explain::paragraph(per_load_summary(*per_load));
  }
  page.measurements = &measurements;
  page.verdict = &verdict;
  if (ptx) ptx->write(per_load->best.workload->ptx);
  if (json) json->write(comparison_json_text(measurements, verdict, page.per_load));
  if (html) html->write(page_html(page));
  if (step) step->write(stepper_html(page.title, stepped));
  for (OutputFile& file : files) file.close();
  check_standard_output();
  for (OutputFile& file : files) file.commit();
}

// The program runs only for its values. The search is on each kernel's longest launch, taken out as a workload.
void choose_loads_of_program(CompareFlags& flags) {
  const explain::Variant program = checked_variants(flags, flags.run.device_options())[0];
  const TemporaryFolder scratch;
  const std::vector<cuda::CapturedKernel> kernels =
      cuda::capture_longest_launches(*program.workload, program.gpu, std::exchange(flags.run.skip, 0), scratch.path());
  if (kernels.empty()) throw InputError("the program launched no such kernel, or none with a global load");
  for (const auto& [captured, launch, launches] : kernels) {
    Workload workload = captured;
    workload.file = fmt::format("{} (launch {}{})", short_kernel_name(workload.launches[0].kernel), launch,
                                launches > 1 ? fmt::format(", the longest of {}", launches) : "");
    flags.request.loaded = std::make_shared<Workload>(std::move(workload));
    if (&captured != &kernels[0].workload && !flags.run.quiet) std::cout << '\n';
    compare_variants(flags);
    // Files are about the busiest kernel.
    flags.ptx = flags.json = flags.html = "";
  }
}

// What follows `--`, unless that is a workload.
Words take_command(Words& words) {
  const auto dashes = std::ranges::find(words, "--");
  if (words.end() - dashes < 2) return {};
  const std::string ending = lower_case(std::filesystem::path(dashes[1]).extension().string());
  if (ending == ".yaml" || ending == ".yml" || ending == ".json") return {};
  Words command(dashes + 1, words.end());
  words.erase(dashes, words.end());
  return command;
}

}  // namespace

int compare_command(const Words& words) {
  Flags parser("compare WORKLOAD.yaml... [FLAGS], or compare [FLAGS] -- PROGRAM [ARGS]",
               "Simulates variants side by side, and says which is fastest and why. With one workload, one GPU and\n"
               "nothing varied, the variants are the L1 on and the L1 bypassed.");
  CompareFlags flags;
  flags.add_to(parser);
  Words own = words;
  flags.program.command = take_command(own);
  if (!parser.parse(own)) return 0;
  const bool is_program = !flags.program.command.empty();
  if (is_program == !flags.request.workloads.empty())
    throw InputError("expected WORKLOAD.yaml, or -- PROGRAM (--help says more)");
  if (!is_program && (flags.program.is_marked || !flags.program.kernel.empty()))
    throw InputError("--kernel and --marked are for a program");
  if (is_program) {
    flags.program.file = flags.program.command[0];
    flags.request.loaded = std::make_shared<Workload>(flags.program);
  }
  is_program&& flags.per_load ? choose_loads_of_program(flags) : compare_variants(flags);
  return 0;
}

}  // namespace warpline::cli
