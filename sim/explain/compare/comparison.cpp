#include "sim/explain/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/cuda/program.h"
#include "sim/energy.h"
#include "sim/io/files.h"
#include "sim/statistics.h"
#include "sim/workload/runner.h"

namespace warpline::explain {
namespace {

using arch::CacheCounter;
using arch::Counter;
using arch::Level;

std::vector<u64> run_for_digests(Device& device, const Workload& workload) {
  WorkloadRunner runner(device, workload);
  runner.run();
  std::vector<u64> digests;
  for (const DeviceRange& buffer : runner.buffers()) {
    const std::span<const u8> bytes = device.view(buffer.address, buffer.bytes);
    digests.push_back(std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }
  return digests;
}

}  // namespace

void check_variant(const Variant& variant, const DeviceOptions& options) {
  if (!variant.workload->command.empty()) return static_cast<void>(cuda::check_program(variant.workload->command));
  // Without its values, so that the check is quick.
  Workload hollow = *variant.workload;
  for (BufferSpec& buffer : hollow.buffers) buffer.initialise = nullptr;
  Device device(variant.gpu, options);
  const WorkloadRunner runner(device, hollow);
}

Measurement measure(const Variant& variant, const DeviceOptions& options,
                    const std::vector<arch::Observer*>& observers) {
  Device device(variant.gpu, options);
  for (arch::Observer* observer : observers) device.add_observer(*observer);
  const Workload& workload = *variant.workload;
  Measurement measurement{variant};
  if (workload.command.empty()) {
    measurement.digests = run_for_digests(device, workload);
  } else {
    cuda::run_program_quietly(device, {workload}, TemporaryFolder().path() / "output.txt");
  }
  bool has_timed_launch = false;
  for (const LaunchResult& launch : device.results()) {
    if (!cuda::is_wanted_kernel(workload.kernel, launch.kernel)) continue;
    measurement.launches.push_back(launch);
    if (!launch.functional) measurement.totals += totals_of(launch);
    has_timed_launch |= !launch.functional;
  }
  if (!has_timed_launch) {
    throw InputError(fmt::format("there is no timed launch{} to compare",
                                 workload.kernel.empty() ? "" : " of " + quote(workload.kernel)));
  }
  return measurement;
}

std::vector<TableRow> comparison_table(const std::vector<Measurement>& measurements) {
  std::vector<TableRow> rows;
  const auto add = [&](std::string label, auto cell) {
    TableRow row{std::move(label)};
    for (const Measurement& each : measurements) row.push_back(cell(each));
    const auto is_blank = [](const std::string& text) {
      return text == "-" || text == "0" || text == in_binary_units(0);
    };
    if (rows.empty() || !std::all_of(row.begin() + 1, row.end(), is_blank)) rows.push_back(std::move(row));
  };
  using M = const Measurement&;
  const auto add_hit_rate = [&](Level level) {
    add(fmt::format("{} hit rate", label_of(level)), [&](M m) {
      return percent(m.totals.counters.of(level, CacheCounter::ReadHits),
                     m.totals.counters.of(level, CacheCounter::ReadSectors));
    });
  };
  add("", [](M m) { return one_line(m.name, 60); });
  add("cycles", [](M m) { return with_commas(m.totals.cycles); });
  add("  estimated, like all below, to within", [](M m) {
    const std::optional<u64> margin = margin_of_cycles(m.launches);
    return margin ? percent(*margin, m.totals.cycles) : "-";
  });
  add("  without launch overhead", [](M m) { return with_commas(m.totals.kernel_cycles); });
  add("time", [](M m) { return fmt::format("{:.2f} us", m.microseconds()); });
  add("speed", [&](M m) { return fmt::format("{:.2f}x", ratio(measurements[0].microseconds(), m.microseconds())); });
  const auto add_energy = [&](std::string label, auto part) {
    add(std::move(label), [&](M m) {
      const auto energy = energy_of(m.gpu, m.launches);
      return energy ? joules_text(std::invoke(part, *energy)) : "-";
    });
  };
  add_energy("dynamic energy", &arch::Energy::dynamic_joules);
  add_energy("static energy", &arch::Energy::static_joules);
  add("bytes used by global loads", [](M m) { return in_binary_units(m.totals[Counter::GlobalLoadBytes]); });
  add("bytes fetched from L2", [](M m) { return in_binary_units(m.totals.bytes_fetched()); });
  add("bytes written to L2",
      [](M m) { return in_binary_units(m.totals.bytes(Level::L2, CacheCounter::WriteSectors)); });
  add("bytes to and from DRAM", [](M m) { return in_binary_units(m.totals.dram_bytes()); });
  add("bytes of local memory", [](M m) { return in_binary_units(m.totals.local_bytes()); });
  add("L1 hit rate", [](M m) {
    const u64 sectors = m.gpu.config->l1.size_kib ? m.totals[Counter::GlobalLoadSectors] : 0;
    return percent(m.totals[Counter::GlobalLoadSectorHits], sectors);
  });
  add("texels read", [](M m) { return with_commas(m.totals[Counter::Texels]); });
  add("texels fetched", [](M m) { return with_commas(m.totals[Counter::TexelMisses]); });
  add("texel hit rate", [](M m) {
    // It means nothing once sectors bring in more texels than are read.
    const u64 read = m.totals[Counter::Texels], fetched = m.totals[Counter::TexelMisses];
    return fetched > read ? "-" : percent(read - fetched, read);
  });
  for (const Level level : {Level::Texture, Level::Mid, Level::L2, Level::L3}) add_hit_rate(level);
  add("vertices shaded for each triangle", [](M m) {
    return m.totals[Counter::Triangles]
               ? fmt::format("{:.2f}", ratio(m.totals[Counter::VerticesShaded], m.totals[Counter::Triangles]))
               : "-";
  });
  add("fragments shaded", [](M m) { return with_commas(m.totals[Counter::FragmentsShaded]); });
  for (const Level level : {Level::Attribute, Level::Colour, Level::Depth}) add_hit_rate(level);
  add("bytes loaded into tiles", [](M m) { return in_binary_units(m.totals[Counter::TileLoadBytes]); });
  add("bytes stored from tiles", [](M m) { return in_binary_units(m.totals[Counter::TileStoreBytes]); });
  add("sectors for each load",
      [](M m) { return average(m.totals[Counter::GlobalLoadSectors], m.totals[Counter::GlobalLoadRequests]); });
  add("bank conflicts", [](M m) { return with_commas(m.totals[Counter::SharedConflicts]); });
  add("warp instructions", [](M m) { return with_commas(m.totals[Counter::WarpInstructions]); });
  add("registers for each thread", [](M m) {
    return with_commas(std::ranges::max(m.launches, {}, &LaunchResult::registers_per_thread).registers_per_thread);
  });
  add("resident warps for each core", [](M m) { return average(m.totals.resident_warps(*m.gpu.config), 1); });
  add("chief stall", [](M m) {
    const arch::Stall stall = m.totals.chief_stall();
    return fmt::format("{} {}", label_of(stall), percent(m.totals.counters[stall], m.totals.scheduler_cycles()));
  });
  return rows;
}

std::string comparison_text(const std::vector<Measurement>& measurements, const Verdict& verdict) {
  std::string text = table_text(comparison_table(measurements), "<>") + '\n' + paragraph(verdict.headline);
  for (const std::string& reason : verdict.reasons) text += paragraph(reason, 4).replace(2, 1, "-");
  for (const std::string& warning : verdict.warnings) text += '\n' + paragraph("Beware: " + warning);
  return text;
}

}  // namespace warpline::explain
