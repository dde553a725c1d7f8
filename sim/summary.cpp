// The few lines that a run prints.
#include <fmt/format.h>

#include "arch/counters.h"
#include "sim/energy.h"
#include "sim/io/number.h"
#include "sim/io/shares.h"
#include "sim/residency.h"
#include "sim/statistics.h"

namespace warpline {
namespace {

constexpr size_t kMostLaunchesInFull = 4;
constexpr std::string_view kPtxInstructions = "core.ptx_warp_instructions";

std::string summary_row(std::string_view label, const std::string& text) {
  return fmt::format("  {:<14}{}\n", label, text);
}

double percent_of(u64 part, u64 whole) {
  return whole ? 100.0 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}

std::string margin_text(u64 cycles, u64 margin) {
  return fmt::format("within {:.1f}%, with 90% confidence", percent_of(margin, cycles));
}

std::string bytes_text(u64 bytes) { return in_binary_units(static_cast<double>(bytes)); }

std::string read_row(std::string_view label, u64 sectors, u64 hits) {
  if (!sectors) return "";
  return summary_row(
      label, fmt::format("{} read, {:.1f}% hits", bytes_text(sectors * arch::kSectorBytes), percent_of(hits, sectors)));
}

std::string stall_row(const LaunchResult& launch) {
  constexpr size_t kMostShown = 4;
  Shares stalls;
  for (size_t i = 0; i < arch::kStallCount; ++i) {
    const std::string_view name = name_of(static_cast<arch::Stall>(i));
    stalls.add(name, static_cast<double>(launch.counter(fmt::format("scheduler.{}", name))));
  }
  return summary_row("schedulers", stalls.text(kMostShown));
}

std::string memory_rows(const LaunchResult& launch, const arch::GpuConfig& config) {
  const auto count = [&](std::string_view name) { return launch.counter(name); };
  std::string text;
  if (const u64 passes =
          count("shared.load_wavefronts") + count("shared.store_wavefronts") + count("shared.atomic_wavefronts")) {
    text += summary_row("shared memory", fmt::format("{} passes, {:.1f}% from bank conflicts", with_commas(passes),
                                                     percent_of(count("shared.bank_conflicts"), passes)));
  }
  if (const u64 sectors = count("l1.local_load_sectors") + count("l1.local_store_sectors")) {
    text += summary_row("local memory", bytes_text(sectors * arch::kSectorBytes) + " read and written");
  }
  if (config.l1.size_kib) text += read_row("L1", count("l1.global_load_sectors"), count("l1.global_load_sector_hits"));
  for (const auto& [label, level] :
       {std::pair{"texture cache", "texture"}, {"mid-level", "mid"}, {"L2", "l2"}, {"L3", "l3"}}) {
    text +=
        read_row(label, count(fmt::format("{}.read_sectors", level)), count(fmt::format("{}.read_sector_hits", level)));
  }
  const u64 read = count("dram.read_bytes"), written = count("dram.write_bytes");
  const double peak_bytes =
      config.dram.gigabytes_per_second * 1e3 / config.clock_mhz * static_cast<double>(launch.kernel_cycles);
  return text + summary_row("DRAM",
                            fmt::format("{} read, {} written, {:.0f}% of its bandwidth", bytes_text(read),
                                        bytes_text(written), percent_of(read + written, static_cast<u64>(peak_bytes))));
}

std::string pass_rows(const LaunchResult& launch) {
  if (!launch.is_pass) return "";
  const auto count = [&](std::string_view name) { return launch.counter(name); };
  const u64 triangles = count("vertex.triangles");
  std::string text =
      summary_row("triangles", fmt::format("{}, of which {} culled; {:.2f} vertices shaded for each",
                                           with_commas(triangles), with_commas(count("raster.culled_triangles")),
                                           percent_of(count("vertex.shaded"), triangles) / 100));
  text += summary_row("fragments",
                      fmt::format("{}, of which {} shaded; {:.0f}% of their quads' lanes",
                                  with_commas(count("raster.fragments")), with_commas(count("raster.shaded_fragments")),
                                  percent_of(count("raster.shaded_fragments"), 4 * count("raster.shaded_quads"))));
  if (count("tile.tiles")) {
    text +=
        summary_row("tiles", fmt::format("{}; {} loaded, {} stored, {} binned", with_commas(count("tile.tiles")),
                                         bytes_text(count("tile.load_bytes")), bytes_text(count("tile.store_bytes")),
                                         bytes_text(count("tile.bin_write_bytes"))));
  }
  for (const std::string level : {"attribute", "colour", "depth"})
    text += read_row(level, count(level + ".read_sectors"), count(level + ".read_sector_hits"));
  return text;
}

std::string launch_text(const LaunchResult& launch, const arch::GpuConfig& config) {
  std::string text = fmt::format("{} on {}: {} x {} threads\n", launch.name, config.name,
                                 with_commas(launch.grid.volume()), launch.block.volume());
  if (launch.is_pass) text = fmt::format("pass {} on {}, without compression\n", launch.name, config.name);
  const std::string ptx = with_commas(launch.counter(kPtxInstructions));
  if (launch.functional) return text + summary_row("instructions", ptx + " of PTX, not timed");
  if (const std::optional<Estimate>& estimate = launch.estimate) {
    const std::string basis =
        estimate->timed_blocks ? with_commas(estimate->timed_blocks) + " timed blocks" : "earlier launches";
    text += summary_row("estimated", fmt::format("all below, from {}; the cycles to {}", basis,
                                                 margin_text(launch.cycles, estimate->cycles_margin)));
  }
  text += summary_row(
      "cycles", fmt::format("{} ({:.2f} us), {} without the launch overhead", with_commas(launch.cycles),
                            static_cast<double>(launch.cycles) / config.clock_mhz, with_commas(launch.kernel_cycles)));
  text += summary_row("instructions", fmt::format("{} issued, from {} of PTX",
                                                  with_commas(launch.counter("core.warp_instructions")), ptx));
  const Occupancy& room = launch.occupancy;
  const Residency residency =
      Residency{room.blocks_per_core, room.warps_per_core, room.limiter}.held_to(launch.grid.volume(), config.cores);
  text += summary_row("occupancy",
                      fmt::format("up to {} of {} warps a core, limited by {}; {} registers a thread", residency.warps,
                                  config.core.max_warps, residency.limiter, launch.registers_per_thread));
  return text + stall_row(launch) + pass_rows(launch) + memory_rows(launch, config);
}

std::string energy_row(const GpuDescription& gpu, const LaunchResult& launch) {
  const std::optional<arch::Energy> energy = energy_of(gpu, {&launch, 1});
  if (!energy) return "";
  return summary_row(
      "energy", fmt::format("{} above idle: {}", joules_text(energy->dynamic_joules()), chief_units_text(*energy)));
}

// One line for each kernel.
std::string kernel_table(const std::vector<LaunchResult>& launches) {
  struct Totals {
    u64 launches = 0, cycles = 0, instructions = 0, sectors = 0, hits = 0, dram_bytes = 0;
    bool has_estimates = false;
  };
  std::map<std::string, Totals> kernels;
  size_t width = std::string_view("kernel").size();
  for (const LaunchResult& launch : launches) {
    Totals& totals = kernels[launch.name];
    ++totals.launches;
    totals.has_estimates |= launch.estimate.has_value();
    totals.cycles += launch.cycles;
    totals.instructions += launch.counter(kPtxInstructions);
    totals.sectors += launch.counter("l1.global_load_sectors");
    totals.hits += launch.counter("l1.global_load_sector_hits");
    totals.dram_bytes += launch.counter("dram.read_bytes") + launch.counter("dram.write_bytes");
    width = std::max(width, launch.name.size());
  }
  constexpr std::string_view kRow = "{:<{}}{:>10}{:>18}{:>16}{:>9}{:>12}\n";
  std::string text = fmt::format(kRow, "kernel", width, "launches", "PTX instructions", "cycles", "L1 hits", "DRAM");
  for (const auto& [name, totals] : kernels) {
    const std::string about = totals.has_estimates ? "~" : "";
    text += fmt::format(kRow, name, width, with_commas(totals.launches), with_commas(totals.instructions),
                        totals.cycles ? about + with_commas(totals.cycles) : "-",
                        totals.sectors ? about + fmt::format("{:.1f}%", percent_of(totals.hits, totals.sectors)) : "-",
                        totals.cycles ? about + bytes_text(totals.dram_bytes) : "-");
  }
  return text;
}

}  // namespace

std::string summary_text(const Device& device, double host_seconds) {
  const std::vector<LaunchResult>& launches = device.results();
  std::string text = launches.size() > kMostLaunchesInFull ? kernel_table(launches) : "";
  u64 cycles = 0;
  for (const LaunchResult& launch : launches) {
    if (launches.size() <= kMostLaunchesInFull)
      text += launch_text(launch, *device.gpu().config) + energy_row(device.gpu(), launch);
    cycles += launch.cycles;
  }
  if (launches.size() > 1 && cycles) {
    const std::optional<u64> margin = margin_of_cycles(launches);
    const auto estimated =
        std::ranges::count_if(launches, [](const LaunchResult& each) { return bool{each.estimate}; });
    if (margin)
      text += fmt::format("{} launches are estimated (~); the total is {}.\n", estimated, margin_text(cycles, *margin));
    text += fmt::format("{}{} cycles in {} launches on {}. ", margin ? "~" : "", with_commas(cycles), launches.size(),
                        device.gpu().name);
  }
  return text + fmt::format("Simulated in {:.2f} s.\n", host_seconds);
}

}  // namespace warpline
