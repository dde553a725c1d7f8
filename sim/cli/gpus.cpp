#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "arch/config.h"
#include "isa/base/errors.h"
#include "sim/cli/flags.h"
#include "sim/gpu_description.h"
#include "sim/io/number.h"

namespace warpline::cli {
namespace {

using arch::GpuConfig;
using arch::Level;

constexpr std::array<std::string_view, arch::kLevelCount> kLevelTitles{
    "L1", "texture cache",   "constant cache", "instruction cache", "constant level 2", "mid-level cache", "L2",
    "L3", "attribute cache", "colour cache",   "depth cache"};

std::string kib_text(u64 kib) { return in_binary_units(static_cast<double>(kib << 10)); }

void list_presets() {
  constexpr std::string_view kRow = "{:<10}{:>6}{:>7}{:>9}{:>7}  {}\n";
  std::cout << fmt::format(kRow, "name", "cores", "MHz", "L2", "GB/s", "description");
  for (const std::string& name : preset_names()) {
    const auto gpu = load_gpu(name).config;
    std::cout << fmt::format(kRow, name, gpu->cores, gpu->clock_mhz, kib_text(gpu->l2.size_kib),
                             gpu->dram.gigabytes_per_second, gpu->description);
  }
}

using Lines = std::vector<std::string>;

void add_cache_line(Lines& lines, const GpuConfig& gpu, Level level) {
  const arch::CacheConfig& cache = gpu.cache(level);
  if (!cache.size_kib) return;
  std::string text = fmt::format("{:<18} {}, {}-way, {} B lines", kLevelTitles[static_cast<size_t>(level)],
                                 kib_text(cache.size_kib), cache.ways, cache.line_bytes);
  if (cache.sector_bytes < cache.line_bytes) text += fmt::format(" of {} B sectors", cache.sector_bytes);
  if (level < Level::ClusterConstant && cache.shared_by > 1) text += fmt::format(", for {} cores", cache.shared_by);
  if (level == Level::L1 && gpu.shared.unified_with_l1) text += ", less shared memory";
  lines.push_back(text);
}

Lines core_lines(const GpuConfig& gpu) {
  Lines lines{fmt::format("{:<18} {}, for {} waves of {} lanes", "schedulers", gpu.core.schedulers,
                          gpu.core.max_warps / gpu.core.warps_per_wave, gpu.core.warps_per_wave * kWarpLanes),
              fmt::format("{:<18} {}, with {} banks for each scheduler", "registers",
                          kib_text(gpu.registers.count / 256), gpu.registers.banks),
              fmt::format("{:<18} {} KiB in {} banks", "shared memory", fmt::join(gpu.shared.sizes_kib, "/"),
                          gpu.shared.banks)};
  for (const Level level : {Level::L1, Level::Texture, Level::Constant, Level::Instruction})
    add_cache_line(lines, gpu, level);
  return lines;
}

Lines graphics_lines(const GpuConfig& gpu) {
  const auto row = [](std::string_view title, const std::string& text) {
    return fmt::format("{:<18} {}", title, text);
  };
  const auto limit = [](u32 count) { return count ? fmt::to_string(count) : "any"; };
  Lines lines{
      row("vertex batches", fmt::format("{} vertices, {} triangles, a FIFO of {}", limit(gpu.vertex.batch_vertices),
                                        limit(gpu.vertex.batch_triangles), gpu.vertex.fifo))};
  add_cache_line(lines, gpu, Level::Attribute);
  if (gpu.is_tiled()) lines.push_back(row("tiler", fmt::format("{} triangles a cycle", gpu.tile.triangles_per_cycle)));
  lines.push_back(
      row("rasterisers", fmt::format("{} x {} pixels a cycle", gpu.is_tiled() ? gpu.cores : gpu.raster.units,
                                     gpu.raster.pixels_per_cycle)));
  lines.push_back(row("back ends", fmt::format("{} x {} pixels a cycle, {} the L2", gpu.back_ends(),
                                               gpu.rop.pixels_per_cycle, gpu.rop.around_l2 ? "around" : "through")));
  if (gpu.is_tiled()) {
    lines.push_back(row("tile memory", fmt::format("{0} a core, for tiles of {1} x {1}", kib_text(gpu.tile.memory_kib),
                                                   gpu.tile.side)));
  } else {
    for (const Level level : {Level::Colour, Level::Depth}) add_cache_line(lines, gpu, level);
  }
  return lines;
}

struct Tier {
  std::string title;
  Lines lines;
  std::string path_below;
};

std::vector<Tier> tiers_of(const GpuConfig& gpu) {
  const auto link = [](std::string_view name, const arch::LinkConfig& config, std::string_view user) {
    return fmt::format("{}: {} cycles each way, {} B a cycle to each {}", name, config.latency,
                       config.response_bytes_per_cycle, user);
  };
  Tier cores{
      fmt::format("{} cores at {} MHz", gpu.cores, gpu.clock_mhz), core_lines(gpu),
      link("link", gpu.core_link, gpu.cores_per_group() > 1 ? fmt::format("{} cores", gpu.cores_per_group()) : "core")};
  Tier clusters{fmt::format("{} cluster{}", gpu.clusters, gpu.clusters > 1 ? "s" : ""),
                {},
                link("crossbar", gpu.crossbar, "cluster")};
  for (const Level level : {Level::ClusterConstant, Level::Mid}) add_cache_line(clusters.lines, gpu, level);
  Tier slices{fmt::format("{} slices{}", gpu.l2.slices, gpu.l2.partitions > 1 ? " in 2 partitions" : "")};
  add_cache_line(slices.lines, gpu, Level::L2);
  if (gpu.l2.texture_only) slices.lines.back() += ", not for global or local memory";
  if (gpu.gds.size_kib)
    slices.lines.push_back(fmt::format("{:<18} {}", "global data share", kib_text(gpu.gds.size_kib)));
  Tier channels{fmt::format("{} channel{}", gpu.dram.channels, gpu.dram.channels > 1 ? "s" : "")};
  add_cache_line(channels.lines, gpu, Level::L3);
  if (gpu.cpu.gigabytes_per_second > 0)
    channels.lines.push_back(fmt::format("{:<18} asks for {} GB/s", "CPU", gpu.cpu.gigabytes_per_second));
  channels.lines.push_back(
      fmt::format("{:<18} {} GB/s, {} banks a channel", "DRAM", gpu.dram.gigabytes_per_second, gpu.dram.banks));
  std::vector<Tier> tiers{cores, clusters, slices, channels};
  if (gpu.draws())
    tiers.insert(tiers.begin(), {gpu.renderer + " renderer", graphics_lines(gpu), "waves of vertices and fragments"});
  return tiers;
}

void draw_hierarchy(const GpuConfig& gpu) {
  const std::vector<Tier> tiers = tiers_of(gpu);
  size_t width = 0;
  for (const Tier& tier : tiers) {
    for (const std::string& line : tier.lines) width = std::max(width, line.size());
  }
  for (const Tier& tier : tiers) {
    std::cout << fmt::format("┌{:─<{}}┐\n", " " + tier.title + " ", width + 2);
    for (const std::string& line : tier.lines) std::cout << fmt::format("│ {:<{}} │\n", line, width);
    const bool is_last = &tier == &tiers.back();
    std::cout << fmt::format("└───{}{:─<{}}┘\n", is_last ? "─" : "┬", "", width - 2);
    if (!is_last) std::cout << "    │" << (tier.path_below.empty() ? "" : " " + tier.path_below) << '\n';
  }
}

void print_bytes_per_thread(const GpuConfig& gpu) {
  const u32 all_threads = gpu.core.max_warps * kWarpLanes, few_threads = 4 * gpu.core.warps_per_wave * kWarpLanes;
  std::cout << fmt::format("\n{:<34}{:>20}{:>20}\n", "bytes per thread", "4 waves a core",
                           fmt::format("all {} threads", all_threads));
  const auto row = [&](const std::string& title, double kib, double cores) {
    std::cout << fmt::format("  {:<32}{:>20.2f}{:>20.2f}\n", title, kib * 1024 / cores / few_threads,
                             kib * 1024 / cores / all_threads);
  };
  row("registers", gpu.registers.count / 256.0, 1);
  row("shared memory, at most", std::ranges::max(gpu.shared.sizes_kib), 1);
  for (size_t index = 0; index < arch::kLevelCount; ++index) {
    const auto level = static_cast<Level>(index);
    const u32 kib = gpu.cache(level).size_kib;
    if (level == Level::L1 && gpu.shared.unified_with_l1) {
      for (const u32 shared : gpu.shared.sizes_kib)
        row(fmt::format("L1 of {} KiB ({} shared)", kib - shared, shared), kib - shared, 1);
    } else if (kib && !is_for_graphics(level)) {
      row(std::string(kLevelTitles[index]), kib, gpu.cores_sharing(level));
    }
  }
}

}  // namespace

int gpus_command(const Words& words) {
  Flags flags(
      "gpus [NAME|FILE] [FLAGS]",
      "Lists the presets, or draws one GPU's hierarchy and gives the bytes that each thread has of each level.");
  Words names, overrides;
  bool wants_settings = false;
  flags.operands("NAME", names, 0, 1);
  flags.add("set", "KEY=VALUE", overrides, "override one setting; may be repeated");
  flags.add("settings", wants_settings, "print every setting instead, as a file that --gpu takes");
  flags.add_plugin_flag();
  if (!flags.parse(words)) return 0;
  if (names.empty()) {
    if (wants_settings || !overrides.empty()) throw InputError("name the GPU that the flags are for");
    list_presets();
    return 0;
  }
  const GpuDescription gpu = load_gpu(names[0], overrides);
  if (wants_settings) {
    std::cout << to_yaml(gpu);
    return 0;
  }
  std::cout << gpu.name << (gpu.summary.empty() ? "" : ": ") << gpu.summary << "\n\n";
  draw_hierarchy(*gpu.config);
  print_bytes_per_thread(*gpu.config);
  return 0;
}

}  // namespace warpline::cli
