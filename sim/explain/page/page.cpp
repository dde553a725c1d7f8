#include "sim/explain/page/page.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/explain/page/model.h"
#include "sim/explain/page/template.h"
#include "sim/version.h"

namespace warpline::explain {
namespace {

constexpr size_t kMostPageBytes = 5'000'000;

// What the page may hold. These shrink until it fits.
struct PageLimits {
  size_t lines = 2048, findings = 64, kernels = 16;
};

Json findings_model(const Findings& findings, size_t most) {
  Json model;
  model["passed"] = findings.groups().empty();
  model["omitted"] = findings.groups().size() > most ? counted(findings.groups().size() - most, "more finding") : "";
  model["groups"] = Json::array();
  for (size_t i = 0; i < std::min(most, findings.groups().size()); ++i) {
    const Finding& finding = findings.groups()[i];
    Json& group = model["groups"].emplace_back();
    group["heading"] =
        fmt::format("{} in {}, {}", label_of(finding.kind), one_line(finding.kernel), counted(finding.count, "time"));
    group["summary"] = finding.summary;
    group["cure"] = finding.cure;
    std::vector<TableRow> rows{{"", "by", "at", "instruction"}};
    for (const Party& party : finding.parties)
      rows.push_back({party.role + ' ' + party.value, party.who, party.place, party.statement});
    group["parties"] = table_model(rows, "<");
  }
  return model;
}

Json comparison_model(const Page& page, size_t most_rows) {
  Json model, bars;
  model["headline"] = page.verdict->headline;
  model["reasons"] = page.verdict->reasons;
  model["warnings"] = page.verdict->warnings;
  model["figures"] = table_model(comparison_table(*page.measurements), "<>");
  for (const Measurement& each : *page.measurements) {
    const Totals& totals = each.totals;
    const double clock = each.gpu.config->clock_mhz;
    Json& bar = bars.emplace_back();
    bar["name"] = one_line(each.name, 40);
    bar["overhead"] = (totals.cycles - totals.kernel_cycles) / clock;
    for (const arch::Stall stall : kStalls) {
      bar["stalls"].push_back(ratio(totals.counters[stall], totals.scheduler_cycles()) * totals.kernel_cycles / clock);
    }
    bar["used"] = totals[arch::Counter::GlobalLoadBytes];
    bar["fetched"] = totals.bytes_fetched();
    bar["dram"] = totals[arch::Counter::DramReadBytes];
  }
  model["bars"] = chart_text(bars);
  if (page.per_load) {
    std::vector<TableRow> rows = per_load_table(*page.per_load);
    rows.resize(std::min(rows.size(), most_rows + 1));
    model["per_load"]["summary"] = per_load_summary(*page.per_load);
    model["per_load"]["loads"] = table_model(rows, "><<><");
  }
  return model;
}

void add_views(Json& model, const Page& page, const PageLimits& limits) {
  Json views = Json::array(), timelines = Json::array();
  size_t omitted = 0;
  for (const Page::Run& run : page.runs) {
    std::vector<const KernelProfile*> kernels;
    for (const KernelProfile& kernel : run.profiler->kernels()) kernels.push_back(&kernel);
    std::ranges::stable_sort(kernels, std::greater{},
                             [](const KernelProfile* kernel) { return kernel->totals.cycles; });
    const size_t count = kernels.size();
    kernels.resize(std::min(count, std::max<size_t>(1, limits.kernels / page.runs.size())));
    omitted += count - kernels.size();
    for (const KernelProfile* kernel : kernels) {
      Json view = kernel_model(*kernel, *run.gpu.config, limits.lines / kernels.size() / page.runs.size() + 8);
      const std::string variant = one_line(run.name, 60), name = one_line(kernel->name(), 40);
      view["tab"] = variant.empty() ? name : count > 1 ? fmt::format("{}: {}", variant, name) : variant;
      view["index"] = views.size();
      view["run"] = timelines.size();
      view["gpu"] = one_line(run.gpu.name);
      view["several_kernels"] = count > 1;
      views.push_back(std::move(view));
    }
    timelines.push_back(timeline_model(*run.timeline, *run.gpu.config));
  }
  model["has_tabs"] = views.size() > 1;
  model["omitted_kernels"] = omitted ? counted(omitted, "shorter kernel") : "";
  model["views"] = std::move(views);
  model["timelines"] = std::move(timelines);
}

std::string render_page(const Page& page, const PageLimits& limits) {
  Json model, reasons;
  model["title"] = one_line(page.title);
  model["version"] = version();
  for (const arch::Stall stall : kStalls) {
    reasons.push_back({{"name", name_of(stall)}, {"label", label_of(stall)}, {"meaning", meaning_of(stall)}});
  }
  model["stall_reasons"] = chart_text(reasons);
  if (page.findings) model["check"] = findings_model(*page.findings, limits.findings);
  if (page.verdict) model["comparison"] = comparison_model(page, limits.lines);
  add_views(model, page, limits);
  return render_template("{{>page_html}}", model);
}

}  // namespace

std::string page_html(const Page& page) {
  for (PageLimits limits;; limits = {limits.lines / 2, limits.findings / 2, limits.kernels / 2}) {
    std::string html = render_page(page, limits);
    if (html.size() < kMostPageBytes || limits.lines == 0) return html;
  }
}

}  // namespace warpline::explain
