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

std::vector<CodeLink> links_of(const Finding& finding) {
  std::vector<CodeLink> links;
  links.reserve(finding.parties.size());
  for (const Party& party : finding.parties) links.push_back({party.kernel, party.line});
  return links;
}

std::vector<CodeLink> links_of(const PerLoadResult& result) {
  std::vector<CodeLink> links;
  links.reserve(result.loads.size());
  for (const LoadChoice& load : result.loads) links.push_back({load.kernel, load.line});
  return links;
}

std::vector<CodeLink> links_of(const std::vector<Trial>& trials) {
  std::vector<CodeLink> links;
  for (const Trial& trial : trials) {
    if (!trial.is_for_architect) links.push_back({trial.kernel, trial.line});
  }
  return links;
}

Json trials_model(const std::vector<Trial>& trials) {
  return {{"programmer", table_model(trial_table(trials, false), "<>><", links_of(trials))},
          {"architect", table_model(trial_table(trials, true), "<>><")}};
}

// By kernel.
std::map<std::string, std::set<u32>> linked_lines(const Page& page) {
  std::map<std::string, std::set<u32>> lines;
  const auto add = [&](const std::vector<CodeLink>& links) {
    for (const CodeLink& link : links) lines[link.kernel].insert(link.line);
  };
  if (page.trials) add(links_of(*page.trials));
  if (page.per_load) add(links_of(*page.per_load));
  for (size_t i = 0; page.findings && i < page.findings->groups().size(); ++i)
    add(links_of(page.findings->groups()[i]));
  return lines;
}

Json findings_model(const Findings& findings, size_t most) {
  Json model;
  model["passed"] = findings.groups().empty();
  model["omitted"] = findings.groups().size() > most ? counted(findings.groups().size() - most, "more finding") : "";
  model["groups"] = Json::array();
  for (size_t i = 0; i < std::min(most, findings.groups().size()); ++i) {
    const Finding& finding = findings.groups()[i];
    Json& group = model["groups"].emplace_back();
    group["heading"] = heading_of(finding);
    group["summary"] = finding.summary;
    group["cure"] = finding.cure;
    std::vector<TableRow> rows{{"", "by", "at", "instruction"}};
    for (const Party& party : finding.parties)
      rows.push_back({party.role + ' ' + party.value, party.who, party.place, party.statement});
    group["parties"] = table_model(rows, "<", links_of(finding));
  }
  return model;
}

Json comparison_model(const Page& page, size_t most_rows) {
  constexpr size_t kVariantsInTable = 6;  // as many as a laptop has room for
  Json model, bars;
  model["headline"] = page.verdict->headline;
  model["reasons"] = page.verdict->reasons;
  model["warnings"] = page.verdict->warnings;
  model["is_wide"] = page.measurements->size() > 2;
  const std::vector<TableRow> figures = comparison_table(*page.measurements);
  for (size_t first = 1; first < figures[0].size(); first += kVariantsInTable) {
    std::vector<TableRow> part;
    for (const TableRow& row : figures) {
      TableRow& cells = part.emplace_back(1, row[0]);
      cells.insert(cells.end(), row.begin() + first, row.begin() + std::min(first + kVariantsInTable, row.size()));
    }
    model["figures"].push_back(table_model(part, "<>"));
  }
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
    model["per_load"]["loads"] = table_model(rows, kPerLoadAlignment, links_of(*page.per_load));
  }
  return model;
}

void add_views(Json& model, const Page& page, const PageLimits& limits) {
  Json views = Json::array(), timelines = Json::array();
  size_t omitted = 0;
  std::map<std::string, std::set<u32>> linked = linked_lines(page);
  for (const Page::Run& run : page.runs) {
    std::vector<const KernelProfile*> kernels;
    for (const KernelProfile& kernel : run.profiler->kernels()) kernels.push_back(&kernel);
    std::ranges::stable_sort(kernels, std::greater{}, [&](const KernelProfile* kernel) {
      return std::pair(!linked[kernel->name()].empty(), kernel->totals.cycles);
    });
    const size_t count = kernels.size();
    kernels.resize(std::min(count, std::max<size_t>(1, limits.kernels / page.runs.size())));
    omitted += count - kernels.size();
    for (const KernelProfile* kernel : kernels) {
      Json view = kernel_model(*kernel, *run.gpu.config, limits.lines / kernels.size() / page.runs.size() + 8,
                               linked[kernel->name()]);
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
  Json model;
  model["title"] = one_line(page.title);
  model["failure"] = one_line(page.failure, 2000);
  model["version"] = version();
  model["stall_reasons"] = stall_reasons_text();
  if (page.trials) model["trials"] = trials_model(*page.trials);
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
