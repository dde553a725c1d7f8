#include "sim/explain/profile/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "sim/explain/profile/advice.h"

namespace warpline::explain {
namespace {

using arch::Level;

constexpr std::array kDataLevels{Level::L1, Level::Texture,   Level::Constant, Level::Mid,  Level::L2,
                                 Level::L3, Level::Attribute, Level::Colour,   Level::Depth};

std::string count_cell(u64 count) { return count ? with_commas(count) : ""; }
std::string bytes_cell(u64 bytes) { return bytes ? in_binary_units(bytes) : ""; }
std::string average_cell(u64 sum, u64 count) { return count ? average(sum, count) : ""; }
std::string share_cell(u64 part, u64 whole) { return part ? percent(part, whole) : ""; }

std::string hit_cell(const LevelProfile& level) {
  if (!level.reads) return "";
  return level.bypassed == level.reads ? "bypassed" : percent(level.hits, level.reads);
}

void add_hit_headings(TableRow& row) {
  for (const Level level : kDataLevels) {
    const std::string_view label = label_of(level);
    row.push_back(fmt::format("{} hits", label.substr(0, label.find_first_of(" -"))));
  }
}

void add_hit_cells(TableRow& row, const Traffic& traffic) {
  for (const Level level : kDataLevels) row.push_back(hit_cell(traffic.at(level)));
}

std::vector<TableRow> without_empty_columns(std::vector<TableRow> rows) {
  for (size_t column = rows[0].size(); column-- > 0;) {
    if (!std::all_of(rows.begin() + 1, rows.end(), [&](const TableRow& row) { return row[column].empty(); })) continue;
    for (TableRow& row : rows) row.erase(row.begin() + column);
  }
  return rows;
}

std::string reuse_cell(const ReuseHistogram& histogram) {
  if (histogram.reuses.empty()) return histogram.first_uses ? "none" : "";
  return in_binary_units(histogram.median());
}

std::string stalls_text(const Totals& totals) {
  std::vector<arch::Stall> stalls(kStalls.begin(), kStalls.end());
  std::ranges::stable_sort(stalls, std::greater{}, [&](arch::Stall stall) { return totals.counters[stall]; });
  std::vector<TableRow> rows;
  for (const arch::Stall stall : stalls) {
    const u64 cycles = totals.counters[stall];
    if (cycles)
      rows.push_back(
          {label_of(stall), with_commas(cycles), percent(cycles, totals.scheduler_cycles()), meaning_of(stall)});
  }
  return "\nScheduler cycles\n" + table_text(rows, "<>><");
}

std::string units_text(const KernelProfile& kernel, const arch::GpuConfig& config) {
  constexpr size_t kMostUnits = 5;
  std::vector<TableRow> rows;
  for (const Resource& resource : resources_of(kernel, config)) {
    if (resource.kind == Resource::Kind::Unit && rows.size() < kMostUnits)
      rows.push_back({resource.name, percent(resource.share, 1)});
  }
  return "\nThe busiest units\n" + table_text(rows, "<>");
}

std::string lines_text(std::string_view title, std::vector<ProfiledLine> lines, const LineProfile& sum, size_t most) {
  std::erase_if(lines, [](const ProfiledLine& line) { return line.profile.executions == 0; });
  const size_t count = lines.size();
  if (count == 0) return "";
  lines = hottest(std::move(lines), most);
  std::vector<TableRow> rows = line_table(lines, sum);
  const std::string alignment = '<' + std::string(rows[0].size(), '>') + '<';
  rows[0].insert(rows[0].begin(), "line");
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string file = one_line(std::filesystem::path(lines[i].file).filename().string());
    rows[i + 1].insert(rows[i + 1].begin(), fmt::format("{}{}{}", file, file.empty() ? "" : ":", lines[i].number));
    rows[i + 1].push_back(one_line(lines[i].text, 70));
  }
  const std::string note = count > most ? fmt::format(": the {} hottest of {}", most, counted(count, "line")) : "";
  return fmt::format("\n{}{}\n{}", title, note, table_text(rows, alignment));
}

}  // namespace

std::vector<TableRow> line_table(const std::vector<ProfiledLine>& lines, const LineProfile& sum) {
  std::vector<TableRow> rows{{"cycles", "held up by", "awaited", "executed", "lanes", "sectors/req"}};
  add_hit_headings(rows[0]);
  rows[0].insert(rows[0].end(), {"passes/req", "conflicts", "spills"});
  for (const ProfiledLine& line : lines) {
    const LineProfile& profile = line.profile;
    const std::optional<arch::Stall> stall = profile.chief_stall();
    TableRow& row = rows.emplace_back(
        TableRow{share_cell(profile.cycles(), sum.cycles()), stall ? label_of(*stall) : "",
                 share_cell(profile.awaited, sum.awaited), count_cell(profile.executions),
                 average_cell(profile.lanes, profile.executions), average_cell(profile.sectors, profile.requests)});
    add_hit_cells(row, profile);
    row.insert(row.end(), {average_cell(profile.shared_passes, profile.shared_requests),
                           count_cell(profile.bank_conflicts), count_cell(profile.spills)});
  }
  return without_empty_columns(std::move(rows));
}

std::vector<const BufferProfile*> busiest_buffers(const KernelProfile& kernel, size_t most) {
  std::vector<const BufferProfile*> buffers;
  buffers.reserve(kernel.buffers.size());
  for (const auto& [address, buffer] : kernel.buffers) buffers.push_back(&buffer);
  std::ranges::stable_sort(buffers, std::greater{}, [](const BufferProfile* buffer) {
    u64 sectors = 0;
    for (const LevelProfile& level : buffer->levels) sectors += level.reads + level.writes;
    return sectors;
  });
  buffers.resize(std::min(most, buffers.size()));
  return buffers;
}

std::vector<TableRow> buffer_table(const std::vector<const BufferProfile*>& buffers) {
  std::vector<TableRow> rows{{"buffer", "size", "read", "written", "from L2", "to L2", "from DRAM", "to DRAM"}};
  add_hit_headings(rows[0]);
  rows[0].insert(rows[0].end(), {"reuse in core", "reuse in L2"});
  for (const BufferProfile* buffer : buffers) {
    const LevelProfile& l2 = buffer->at(Level::L2);
    TableRow& row = rows.emplace_back(TableRow{one_line(buffer->name, 40)});
    for (const u64 bytes : {buffer->bytes, buffer->bytes_read, buffer->bytes_written, l2.reads * arch::kSectorBytes,
                            l2.writes * arch::kSectorBytes, buffer->dram_read_bytes, buffer->dram_write_bytes}) {
      row.push_back(bytes_cell(bytes));
    }
    add_hit_cells(row, *buffer);
    row.insert(row.end(), {reuse_cell(buffer->in_core), reuse_cell(buffer->in_l2)});
  }
  return without_empty_columns(std::move(rows));
}

std::vector<TableRow> cache_table(const Traffic& traffic) {
  std::vector<TableRow> rows{
      {"cache", "sectors read", "hit", "bypassed", "cold miss", "capacity miss", "conflict miss"}};
  for (const Level level : kDataLevels) {
    const LevelProfile& counts = traffic.at(level);
    if (!counts.reads) continue;
    TableRow& row = rows.emplace_back(TableRow{std::string(label_of(level)), with_commas(counts.reads)});
    for (const u64 part :
         {counts.hits, counts.bypassed, counts.misses.cold, counts.misses.capacity, counts.misses.conflict}) {
      row.push_back(percent(part, counts.reads));
    }
  }
  return rows;
}

std::string profile_text(const KernelProfile& kernel, const arch::GpuConfig& config, size_t most_lines) {
  const Totals& totals = kernel.totals;
  std::string text = fmt::format("\nProfile of {}: {} {}, {} without launch overhead\n", one_line(kernel.name()),
                                 with_commas(totals.launches), totals.launches == 1 ? "launch" : "launches",
                                 counted(totals.kernel_cycles, "cycle"));
  for (const Advice& advice : advise(kernel, config)) text += '\n' + paragraph(advice.title + ". " + advice.text, 2);
  text += units_text(kernel, config);
  text += fmt::format("\nOccupancy\n  {}\n  {} warps were resident on average\n", occupancy_text(kernel, config),
                      average(totals.resident_warps(config), 1));
  text += stalls_text(totals);
  const LineProfile sum = kernel.sum();
  if (const auto caches = cache_table(sum); caches.size() > 1) text += "\nCaches\n" + table_text(caches, "<>");
  if (!kernel.buffers.empty()) {
    text += "\nBuffers\n" + table_text(buffer_table(busiest_buffers(kernel, most_lines)), "<>");
  }
  text += lines_text("Source", kernel.source_lines(), sum, most_lines);
  return text + lines_text("PTX", kernel.ptx_lines(), sum, most_lines);
}

}  // namespace warpline::explain
