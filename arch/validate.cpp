// Refuses GPUs that could not be built, or could make no progress.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "arch/counters.h"
#include "arch/settings.h"

namespace warpline::arch {
namespace {

void require(bool holds, std::vector<std::string> paths, std::string_view problem) {
  if (holds) return;
  const std::string message = fmt::format("{} {}", paths.front(), problem);
  throw SettingError(std::move(paths), message);
}

void require_power_of_two(u32 value, const std::string& path) {
  require(std::has_single_bit(value), {path}, fmt::format("must be a power of two, not {}", value));
}

void check_range(const Setting& setting) {
  const auto check = [&](double value) {
    if (value >= setting.least && value <= setting.most) return;
    require(false, {setting.path}, fmt::format("must be from {} to {}, not {}", setting.least, setting.most, value));
  };
  if (const auto* count = std::get_if<u32*>(&setting.value)) check(**count);
  if (const auto* real = std::get_if<double*>(&setting.value)) check(**real);
  if (const auto* list = std::get_if<std::vector<u32>*>(&setting.value)) {
    require(!(*list)->empty() || setting.path.starts_with("ideal."), {setting.path}, "must not be empty");
    std::ranges::for_each(**list, check);
  }
  const auto* name = std::get_if<std::string*>(&setting.value);
  if (name && !setting.choices.empty() && std::ranges::count(setting.choices, **name) == 0) {
    throw SettingError({setting.path}, unknown(setting.path, **name, setting.choices));
  }
}

std::string path_of(Level level, std::string_view key) { return fmt::format("{}.{}", name_of(level), key); }

void check_cache(const GpuConfig& config, Level level) {
  const CacheConfig& cache = config.cache(level);
  const std::string line = path_of(level, "line_bytes"), sector = path_of(level, "sector_bytes");
  require_power_of_two(cache.line_bytes, line);
  require_power_of_two(cache.sector_bytes, sector);
  require(cache.line_bytes >= cache.sector_bytes, {line, sector},
          fmt::format("is smaller than its sector ({})", sector));
  if (cache.size_kib == 0) return;

  u64 bytes = u64{cache.size_kib} << 10;
  if (level == Level::L2) bytes /= config.l2.slices;
  if (level == Level::L3) bytes /= config.dram.channels;
  require(bytes >= u64{cache.ways} * cache.line_bytes, {path_of(level, "size_kib"), path_of(level, "ways"), line},
          fmt::format("leaves {} bytes for one instance: less than one set of {} lines", bytes, cache.ways));

  // A request is never split on its way down.
  for (const Level lower : {Level::ClusterConstant, Level::Mid, Level::L2, Level::L3}) {
    const bool on_the_way = is_for_graphics(level)
                                ? lower != Level::ClusterConstant
                                : lower > level && (lower != Level::ClusterConstant || level >= Level::Constant);
    if (!on_the_way || config.cache(lower).size_kib == 0) continue;
    const std::string below = path_of(lower, "line_bytes");
    require(cache.line_bytes <= config.cache(lower).line_bytes, {line, below}, "must not be larger than " + below);
  }
}

void check_core(const GpuConfig& config) {
  const CoreConfig& core = config.core;
  const u32 waves = core.max_warps / core.warps_per_wave, group = config.cores_per_group();
  require(waves >= 1 && divide_up(waves, core.schedulers) <= 64,
          {"core.max_warps", "core.schedulers", "core.warps_per_wave"},
          "must give the core at least one wave, and each scheduler at most 64");
  require_power_of_two(core.instruction_bytes, "core.instruction_bytes");
  require_power_of_two(config.load_store.tag_banks, "load_store.tag_banks");
  require(group <= 4, {"l1.shared_by", "texture.shared_by", "constant.shared_by", "instruction.shared_by"},
          "and the other caches' shared_by must have a common multiple of at most 4");
  require(config.clusters <= divide_up(config.cores, group), {"clusters", "cores"},
          fmt::format("must be at most {}, or some would have no cores", divide_up(config.cores, group)));

  const L1Config& l1 = config.l1;
  require(!l1.capacity_kib || l1.size_kib, {"l1.capacity_kib", "l1.size_kib"}, "needs an L1, but l1.size_kib is 0");
  require(!l1.capacity_kib || l1.capacity_kib << 10 >= l1.ways * l1.line_bytes, {"l1.capacity_kib", "l1.ways"},
          fmt::format("is less than one set of {} lines", l1.ways));
  require(l1.bypass == "none" || l1.size_kib, {"l1.bypass", "l1.size_kib"}, "needs an L1, but l1.size_kib is 0");
  require(l1.prefetcher == "none" || l1.size_kib, {"l1.prefetcher", "l1.size_kib"},
          "needs an L1, but l1.size_kib is 0");

  const SharedMemoryConfig& shared = config.shared;
  const u32 most_kib = std::ranges::max(shared.sizes_kib);
  require_power_of_two(shared.banks, "shared.banks");
  require_power_of_two(shared.bank_bytes, "shared.bank_bytes");
  require(shared.reserved_per_block <= most_kib << 10, {"shared.reserved_per_block", "shared.sizes_kib"},
          "is more than all shared memory");
  if (!shared.unified_with_l1) return;
  require(config.l1.size_kib >= most_kib, {"l1.size_kib", "shared.sizes_kib", "shared.unified_with_l1"},
          fmt::format("includes shared memory on this GPU, so must be at least {}; "
                      "to make the L1 smaller, set l1.capacity_kib",
                      most_kib));
  require(config.l1.shared_by == 1, {"l1.shared_by", "shared.unified_with_l1"},
          "must be 1 if the L1 is unified with shared memory");
}

void check_memory_side(const GpuConfig& config) {
  const L2Config& l2 = config.l2;
  require(l2.slices % config.dram.channels == 0, {"l2.slices", "dram.channels"}, "must be a multiple of dram.channels");
  require(l2.slices / config.dram.channels <= 16, {"l2.slices", "dram.channels"},
          "must be at most 16 for each of dram.channels");
  require(config.dram.channels % l2.partitions == 0, {"dram.channels", "l2.partitions"},
          "must be a multiple of l2.partitions");
  require_power_of_two(l2.fetch_bytes, "l2.fetch_bytes");
  require(l2.fetch_bytes <= l2.line_bytes, {"l2.fetch_bytes", "l2.line_bytes"},
          "must not be larger than l2.line_bytes");
  require_power_of_two(l2.interleave_bytes, "l2.interleave_bytes");
  require_power_of_two(l2.stripe_bytes, "l2.stripe_bytes");
  require_power_of_two(l2.stripe_slices, "l2.stripe_slices");
  require_power_of_two(config.tlb1.page_kib, "tlb1.page_kib");
  require_power_of_two(config.tlb2.page_kib, "tlb2.page_kib");
  require_power_of_two(config.dram.burst_bytes, "dram.burst_bytes");
  require_power_of_two(config.dram.row_bytes, "dram.row_bytes");
}

// A refresh closes every row and takes the bus. What a request must then wait for has to end before the next refresh.
void check_refresh(const GpuConfig& config) {
  const DramConfig& dram = config.dram;
  require(dram.refresh_ns * 2 <= dram.refresh_interval_ns, {"dram.refresh_ns", "dram.refresh_interval_ns"},
          "must be at most half of dram.refresh_interval_ns");
  const auto cycles = [&](double nanoseconds) { return std::llround(nanoseconds * config.clock_mhz / 1000); };
  const auto between = std::max(2LL, cycles(dram.refresh_interval_ns)) - cycles(dram.refresh_ns);
  for (const auto& [path, wait] :
       {std::pair("dram.activate_ns", dram.activate_ns), std::pair("dram.turnaround_ns", dram.turnaround_ns)}) {
    require(cycles(wait) < between, {path, "dram.refresh_interval_ns", "dram.refresh_ns", "clock_mhz"},
            "must be at least a cycle shorter than dram.refresh_interval_ns less dram.refresh_ns, or no request would "
            "be served between two refreshes");
  }
}

// A plug-in declares these as it loads, when nothing can be thrown.
void check_declarations(const std::vector<Setting>& settings) {
  if (counter_table().size() > Counters::kBuiltIn + kMaxPolicyCounters)
    throw InputError(fmt::format("the policies declare more than {} counters", kMaxPolicyCounters));
  std::set<std::string> paths;
  for (const Setting& setting : settings) {
    if (!paths.insert(setting.path + '.').second)
      throw InputError(fmt::format("a policy declares the setting {}, which the GPU has already", quote(setting.path)));
  }
  const auto outer = std::ranges::adjacent_find(paths, [](const auto& a, const auto& b) { return b.starts_with(a); });
  if (outer != paths.end())
    throw InputError(
        fmt::format("a policy makes {} both a setting and a group", quote(outer->substr(0, outer->size() - 1))));
}

}  // namespace

void validate(const GpuConfig& config) {
  GpuConfig copy = config;
  const std::vector<Setting> settings = settings_of(copy);
  check_declarations(settings);
  for (const Setting& setting : settings) check_range(setting);
  for (size_t index = 0; index < kLevelCount; ++index) {
    if (const auto level = static_cast<Level>(index); !is_for_graphics(level)) check_cache(config, level);
  }
  check_core(config);
  check_memory_side(config);
  check_refresh(config);
}

void validate_graphics(const GpuConfig& config) {
  for (const Level level : {Level::Attribute, Level::Colour, Level::Depth}) check_cache(config, level);
  require_power_of_two(config.tile.side, "tile.side");
  require(!config.rop.around_l2 || config.l2.partitions == 1, {"rop.around_l2", "l2.partitions"},
          "needs an L2 of one partition");
  require(!config.is_tiled() || config.cores <= 128, {"cores", "renderer"}, "must be at most 128 on a tile-based GPU");
}

}  // namespace warpline::arch
