#include "sim/explain/page/model.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/energy.h"
#include "sim/explain/profile/advice.h"
#include "sim/explain/profile/tables.h"

namespace warpline::explain {
namespace {

using arch::Counter;

double rounded(double value) { return std::round(value * 100) / 100; }

Json tiles_model(const KernelProfile& kernel, const LineProfile& sum, const arch::GpuConfig& config) {
  const Totals& totals = kernel.totals;
  Json tiles;
  const auto add = [&](const std::string& value, const std::string& label, const std::string& note) {
    tiles.push_back({{"value", value}, {"label", label}, {"note", note}});
  };
  add(with_commas(totals.cycles), "cycles",
      fmt::format("{:.2f} µs; {} without launch overhead", totals.cycles / config.clock_mhz,
                  with_commas(totals.kernel_cycles)));
  add(with_commas(totals[Counter::WarpInstructions]), "warp instructions",
      fmt::format("{} of 32 lanes active", average(sum.lanes, sum.executions)));
  if (sum.sectors) {
    add(percent(sum.bytes_read + sum.bytes_written, sum.sectors * arch::kSectorBytes), "of each sector used",
        fmt::format("{} sectors for each global request", average(sum.sectors, sum.requests)));
  }
  const Residency residency = residency_of(kernel, config);
  add(percent(totals.resident_warps(config), config.core.max_warps), "occupancy",
      fmt::format("up to {} of {} warps; limited by {}", residency.warps, config.core.max_warps, residency.limiter));
  add(std::to_string(kernel.program.registers_per_thread), "registers a thread",
      sum.spills ? counted(sum.spills, "spill instruction") : "no spills");
  const auto count = [&](std::string_view counter) { return totals.counters.named(counter); };
  if (const auto energy = arch::energy_of(config, totals.cycles, count)) {
    add(joules_text(energy->dynamic_joules()), "dynamic energy",
        fmt::format("{}; {} static", chief_units_text(*energy), joules_text(energy->static_joules)));
  }
  return tiles;
}

// Against floating-point operations where the kernel has a fair share of them, and otherwise against instructions.
Json roofline_chart(const Totals& totals, const arch::GpuConfig& config) {
  const double gigacycles = config.clock_mhz / 1e3;
  const bool is_double = totals[Counter::DoubleOperations] > totals[Counter::SingleOperations];
  double work = totals[is_double ? Counter::DoubleOperations : Counter::SingleOperations];
  double peak = 2 * config.pipes[static_cast<size_t>(is_double ? isa::Unit::Double : isa::Unit::Single)].lanes;
  Json chart;
  chart["unit"] = is_double ? "f64 operations" : "f32 operations";
  if (50 * work <= totals[Counter::ThreadInstructions]) {
    work = totals[Counter::WarpInstructions];
    peak = config.core.schedulers * config.core.issue_width;
    chart["unit"] = "warp instructions";
  }
  chart["peak"] = peak * config.cores * gigacycles;
  chart["achieved"] = ratio(work, totals.kernel_cycles) * gigacycles;
  const auto add_roof = [&](const char* name, double bytes_per_cycle, u64 bytes) {
    chart["roofs"].push_back(
        {{"name", name}, {"bandwidth", bytes_per_cycle * gigacycles}, {"intensity", ratio(work, bytes)}});
  };
  add_roof("DRAM", dram_bytes_per_cycle(config), totals.dram_bytes());
  add_roof("L2",
           std::min(config.l2.slices * config.l2.read_bytes_per_cycle,
                    config.cores * config.core_link.response_bytes_per_cycle),
           totals.bytes_fetched() + totals.bytes(arch::Level::L2, arch::CacheCounter::WriteSectors));
  return chart;
}

Json banks_model(std::vector<ProfiledLine> lines, const arch::GpuConfig& config) {
  constexpr size_t kMostPictures = 2;
  std::erase_if(lines, [](const ProfiledLine& line) { return line.profile.worst_banks.order.empty(); });
  std::ranges::stable_sort(lines, std::greater{}, [](const ProfiledLine& line) {
    return std::pair(line.profile.bank_conflicts, line.profile.shared_passes);
  });
  Json pictures = Json::array();
  for (const ProfiledLine& line : lines) {
    if (pictures.size() == kMostPictures || (!pictures.empty() && !line.profile.bank_conflicts)) break;
    const BankExample& example = line.profile.worst_banks;
    Json chart;
    chart["banks"] = std::min(config.shared.banks, 128U);
    chart["bankBytes"] = config.shared.bank_bytes;
    chart["bytes"] = example.bytes;
    for (const BankPass& pass : example.order)
      chart["passes"].push_back({{"lanes", pass.lanes}, {"repeat", pass.is_repeat}});
    Json& picture = pictures.emplace_back();
    picture["line"] = line.number;
    picture["statement"] = line.text;
    picture["passes"] = example.passes == 1 ? "1 pass" : fmt::format("{} passes", example.passes);
    picture["ideal"] = example.passes > example.ideal_passes ? std::to_string(example.ideal_passes) : "";
    picture["chart"] = chart_text(chart);
  }
  return pictures;
}

Json reuse_chart(const std::vector<const BufferProfile*>& buffers, const KernelProfile& kernel,
                 const arch::GpuConfig& config) {
  constexpr size_t kMostCurves = 6;
  Json chart;
  chart["core"] = u64{kernel.occupancy.l1_kib ? kernel.occupancy.l1_kib : config.texture.size_kib} << 10;
  chart["l2"] = u64{config.l2.size_kib} << 10;
  Json& curves = chart["curves"] = Json::array();
  for (size_t i = 0; i < buffers.size(); ++i) {
    for (const ReuseHistogram* histogram : {&buffers[i]->in_core, &buffers[i]->in_l2}) {
      if (histogram->reuses.empty() || curves.size() == kMostCurves) continue;
      Json& curve = curves.emplace_back();
      curve["name"] = one_line(buffers[i]->name, 30);
      curve["buffer"] = i;
      curve["inCore"] = histogram == &buffers[i]->in_core;
      curve["reads"] = histogram->first_uses + histogram->reuse_count();
      curve["reuses"] = histogram->reuses;
    }
  }
  return chart;
}

Json listing_model(std::vector<ProfiledLine> lines, const LineProfile& sum, size_t most,
                   const std::function<bool(const ProfiledLine&)>& is_linked) {
  const size_t count = lines.size();
  if (count == 0) return nullptr;
  lines = hottest(std::move(lines), most, is_linked);
  const std::vector<TableRow> table = line_table(lines, sum);
  u64 top = 0;
  for (const ProfiledLine& line : lines) top = std::max(top, line.profile.cycles());
  Json listing;
  listing["omitted"] =
      count > most ? fmt::format("The {} hottest of {}.", with_commas(most), counted(count, "line")) : "";
  listing["headings"] = table[0];
  for (size_t i = 0; i < lines.size(); ++i) {
    const ProfiledLine& line = lines[i];
    Json& row = listing["lines"].emplace_back();
    row["file"] = i == 0 || line.file != lines[i - 1].file ? one_line(line.file) : "";
    row["number"] = line.number;
    row["from"] = fmt::format("{}:{}", line.source_file, line.source_line);
    row["code"] = line.text;
    row["figures"] = table[i + 1];
    row["heat"] = Json::array();
    for (const arch::Stall stall : kStalls) {
      const long width = std::lround(100 * ratio(line.profile.stalls[static_cast<size_t>(stall)], top));
      if (width) row["heat"].push_back({{"reason", name_of(stall)}, {"width", width}});
    }
  }
  return listing;
}

// A letter for each column: the state in which the warp spent most of it, or a space if there was no warp.
std::string warp_states(const Columns& warps, u32 slot, size_t columns) {
  std::string states;
  for (size_t column = 0; column < columns; ++column) {
    const auto cycles = [&](arch::Stall state) { return warps.at(Timeline::channel_of(slot, state), column); };
    const arch::Stall state = std::ranges::max(kStalls, {}, cycles);
    states += cycles(state) ? static_cast<char>('a' + static_cast<int>(state)) : ' ';
  }
  return states;
}

// Adds the lines that it links to.
Json figures_model(const KernelProfile& kernel, const arch::GpuConfig& config, std::set<u32>& linked) {
  constexpr size_t kMostBuffers = 24, kMostUnits = 7;
  const LineProfile sum = kernel.sum();
  const std::vector<const BufferProfile*> buffers = busiest_buffers(kernel, kMostBuffers);
  Json view;
  view["shape"] = fmt::format(
      "{} of {}{}", counted(kernel.grid.volume(), "block"), counted(kernel.block.volume(), "thread"),
      kernel.totals.launches > 1 ? fmt::format(", {} launches together", with_commas(kernel.totals.launches)) : "");
  view["tiles"] = tiles_model(kernel, sum, config);
  for (const Advice& advice : advise(kernel, config)) {
    linked.insert(advice.line);
    view["advice"].push_back(
        {{"heading", advice.title}, {"text", advice.text}, {"line", advice.line ? Json(advice.line) : Json()}});
  }
  for (const Resource& part : resources_of(kernel, config)) {
    if (part.kind != Resource::Kind::Unit || view["utilisation"].size() == kMostUnits) continue;
    view["utilisation"].push_back({{"part", part.name},
                                   {"figure", percent(part.share, 1)},
                                   {"share", std::min(100.0, rounded(100 * part.share))}});
  }
  view["hierarchy"] = hierarchy_model(kernel, config);
  Json stalls;
  for (const arch::Stall stall : kStalls) stalls.push_back(kernel.totals.counters[stall]);
  view["stalls"] = chart_text(stalls);
  view["roofline"] = chart_text(roofline_chart(kernel.totals, config));
  const Json reuse = reuse_chart(buffers, kernel, config);
  view["reuse"] = reuse["curves"].empty() ? "" : chart_text(reuse);
  view["caches"] = table_model(cache_table(sum), "<>");
  view["buffers"] = table_model(buffer_table(buffers), "<>");
  view["banks"] = banks_model(kernel.ptx_lines(), config);
  for (const Json& picture : view["banks"]) linked.insert(picture["line"].get<u32>());
  return view;
}

}  // namespace

std::string chart_text(const Json& chart) { return chart.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string stall_reasons_text() {
  Json reasons;
  for (const arch::Stall stall : kStalls)
    reasons.push_back({{"name", name_of(stall)}, {"label", label_of(stall)}, {"meaning", meaning_of(stall)}});
  return chart_text(reasons);
}

Json table_model(const std::vector<TableRow>& rows, std::string_view alignment, const std::vector<CodeLink>& links) {
  if (rows.size() < 2) return nullptr;
  Json table{{"has_links", !links.empty()}};
  for (const TableRow& row : rows) {
    Json cells;
    for (size_t i = 0; i < row.size(); ++i) {
      cells.push_back({{"text", row[i]}, {"left", alignment[std::min(i, alignment.size() - 1)] == '<'}});
    }
    const size_t index = &row - rows.data();
    Json& entry = index == 0 ? table["head"] : table["rows"].emplace_back();
    entry["cells"] = std::move(cells);
    const bool has_link = index > 0 && index <= links.size() && links[index - 1].line;
    entry["link"] =
        has_link ? Json{{"kernel", one_line(links[index - 1].kernel)}, {"line", links[index - 1].line}} : Json();
  }
  return table;
}

Json kernel_model(const KernelProfile& kernel, const arch::GpuConfig& config, size_t most_lines, std::set<u32> linked) {
  Json view;
  view["kernel"] = one_line(kernel.name());
  view["figures"] = kernel.totals.launches ? figures_model(kernel, config, linked) : Json();
  const std::vector<ProfiledLine> ptx = kernel.ptx_lines();
  std::set<std::pair<u32, u32>> linked_source;
  for (const ProfiledLine& line : ptx) {
    if (linked.contains(line.number)) linked_source.emplace(line.source_file, line.source_line);
  }
  view["source"] = listing_model(kernel.source_lines(), kernel.sum(), most_lines, [&](const ProfiledLine& line) {
    return linked_source.contains({line.source_file, line.source_line});
  });
  view["ptx"] = listing_model(ptx, kernel.sum(), most_lines,
                              [&](const ProfiledLine& line) { return linked.contains(line.number); });
  return view;
}

Json timeline_model(const Timeline& timeline, const arch::GpuConfig& config) {
  constexpr size_t kMostSlots = 128;
  const Columns& activity = timeline.activity();
  const Cycle width = activity.width();
  const size_t columns = divide_up(timeline.length(), width);
  u32 cores = 0;  // that had work: a small grid would otherwise show only how large the GPU is
  for (u32 core = 0; core < config.cores; ++core) cores += timeline.window().has_core(core) && timeline.has_used(core);
  cores = std::max(cores, 1U);
  const auto series = [&](size_t channel, double scale) {
    std::vector<double> values;
    values.reserve(columns);
    for (size_t column = 0; column < columns; ++column) {
      values.push_back(
          rounded(scale * activity.at(channel, column) / std::min(width, timeline.length() - column * width)));
    }
    return std::ranges::any_of(values, [](double value) { return value > 0; }) ? Json(values) : Json::array();
  };
  Json chart;
  chart["first"] = timeline.window().cycles.first;
  chart["length"] = timeline.length();
  chart["width"] = width;
  for (size_t stall = 0; stall < kStalls.size(); ++stall)
    chart["stalls"].push_back(series(stall, 100.0 / std::max<size_t>(1, timeline.schedulers_used())));
  chart["resident"] = series(Timeline::Warps, 1.0 / cores);
  chart["l2"] = series(Timeline::L2Bytes, config.clock_mhz / 1e3);
  chart["dram"] = series(Timeline::DramBytes, config.clock_mhz / 1e3);
  chart["core"] = timeline.has_used(timeline.core()) ? Json(timeline.core()) : Json();
  chart["warpWidth"] = timeline.warps().width();
  chart["warps"] = Json::array();
  for (u32 slot = 0; slot < std::min(kMostSlots, divide_up(timeline.warps().channels(), kStalls.size())); ++slot) {
    chart["warps"].push_back(
        warp_states(timeline.warps(), slot, divide_up(timeline.length(), timeline.warps().width())));
  }
  return chart_text(chart);
}

}  // namespace warpline::explain
