#include "sim/explain/compare/trials.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "sim/explain/compare/variants.h"
#include "sim/explain/profile/advice.h"

namespace warpline::explain {
namespace {

class TrialPlanner {
 public:
  TrialPlanner(const Measurement& before, const Profiler& profiler) : config_(*before.gpu.config) {
    constexpr size_t kMostKernels = 3;
    for (const KernelProfile& kernel : profiler.kernels()) kernels_.push_back(&kernel);
    std::ranges::stable_sort(kernels_, std::greater{},
                             [](const KernelProfile* each) { return each->totals.kernel_cycles; });
    kernels_.resize(std::min(kernels_.size(), kMostKernels));
  }

  std::vector<Trial> plan() && {
    for (const KernelProfile* kernel : kernels_) {
      add_load_caches(*kernel);
      add_register_limits(*kernel);
      add_carveouts(*kernel);
      add_ideal_lines(*kernel, "no bank conflicts", "ideal.conflict_free_lines", &LineProfile::repeated_passes);
      add_ideal_lines(*kernel, "perfect coalescing", "ideal.coalesced_lines", &LineProfile::wasted_sectors);
      add_doublings(*kernel);
    }
    return std::move(trials_);
  }

 private:
  void add(Trial trial) {
    if (!trial.settings.empty() && !std::ranges::count(trials_, trial.change, &Trial::change))
      trials_.push_back(std::move(trial));
  }

  void add_load_caches(const KernelProfile& kernel) {
    const LevelProfile l1 = kernel.sum().at(arch::Level::L1);
    if (l1.bypassed < l1.reads) add({"bypass the L1", {"load_cache=cg"}});
    if (l1.bypassed) add({"cache loads in the L1", {"load_cache=ca"}});
  }

  // The two usual limits on either side; above only if there are spills to be rid of.
  void add_register_limits(const KernelProfile& kernel) {
    constexpr std::array<u32, 11> kLimits{16, 24, 32, 40, 48, 64, 80, 96, 128, 168, 255};
    const u32 used = kernel.program.registers_per_thread;
    const auto below = std::ranges::lower_bound(kLimits, used), above = std::ranges::upper_bound(kLimits, used);
    const auto add_limit = [&](u32 limit) {
      limit = std::min(limit, config_.registers.max_per_thread);
      if (limit != used) add({fmt::format("allow {} registers", limit), {fmt::format("max_registers={}", limit)}});
    };
    if (kernel.occupancy.limiter == "registers")
      std::for_each(below - std::min<ptrdiff_t>(2, below - kLimits.begin()), below, add_limit);
    if (kernel.sum().spills == 0) return;
    std::for_each(above, above + std::min<ptrdiff_t>(2, kLimits.end() - above), add_limit);
    add_limit(kLimits.back());
  }

  void add_carveouts(const KernelProfile& kernel) {
    if (!config_.shared.unified_with_l1) return;
    const auto [least, most] = std::ranges::minmax(config_.shared.sizes_kib);
    if (kernel.occupancy.shared_kib > least)
      add({"the smallest carve-out, for a larger L1", {fmt::format("shared_carveout_kib={}", least)}});
    if (kernel.occupancy.shared_kib < most && kernel.shared_bytes)
      add({"the largest carve-out, for more blocks", {fmt::format("shared_carveout_kib={}", most)}});
  }

  // A line of source stands for all the lines of PTX that it became.
  void add_ideal_lines(const KernelProfile& kernel, const char* change, const char* setting,
                       u64 (LineProfile::*waste)() const) {
    constexpr size_t kMostLines = 2;
    std::vector<ProfiledLine> lines = kernel.ptx_lines();
    std::erase_if(lines, [&](const ProfiledLine& line) { return (line.profile.*waste)() == 0; });
    std::ranges::stable_sort(lines, std::greater{}, [&](const ProfiledLine& line) { return (line.profile.*waste)(); });
    for (size_t count = 0; count < kMostLines && !lines.empty(); ++count) {
      const ProfiledLine worst = lines.front();
      std::set<u32> numbers;
      std::erase_if(lines, [&](const ProfiledLine& line) {
        const bool is_same = worst.source_line
                                 ? line.source_file == worst.source_file && line.source_line == worst.source_line
                                 : line.number == worst.number;
        if (is_same) numbers.insert(line.number);
        return is_same;
      });
      add({.change = fmt::format("{} at {}", change, place_of(kernel, worst)),
           .settings = {fmt::format("{}=[{}]", setting, fmt::join(numbers, ","))},
           .kernel = kernel.name(),
           .line = worst.number});
    }
  }

  // A unit that was idle nine tenths of the time has nothing to give. A short wait can still hold up all others.
  void add_doublings(const KernelProfile& kernel) {
    constexpr double kLeastShare = 0.1;
    arch::GpuConfig config = config_;
    config.l1.capacity_kib = kernel.occupancy.l1_kib;
    const std::vector<Resource> resources = resources_of(kernel, config_);
    for (const Resource& resource : resources) {
      const bool is_latency = resource.kind == Resource::Kind::Latency;
      if (resource.share < kLeastShare && !is_latency && &resource != &limiter_among(resources)) continue;
      add({(is_latency ? "halve " : "double ") + resource.name, settings_to_double(resource, config), true});
    }
    if (residency_of(kernel, config_).blocks < kernel.occupancy.blocks_per_core ||
        kernel.occupancy.limiter == "shared memory")
      return;
    const Resource warps{.doubled = {"core.max_warps", "core.max_blocks", "registers.count"}};
    add({"double the resident warps", settings_to_double(warps, config), true});
  }

  const arch::GpuConfig& config_;
  std::vector<const KernelProfile*> kernels_;  // the longest
  std::vector<Trial> trials_;
};

}  // namespace

std::vector<Trial> try_changes(const Measurement& before, const Profiler& profiler, const DeviceOptions& options) {
  DeviceOptions quiet = options;
  quiet.print = [](std::string_view) {};
  // A change can make a kernel spin on a stale flag.
  quiet.max_cycles = 20 * before.totals.cycles + 100'000;
  std::vector<Trial> trials;
  for (Trial& trial : TrialPlanner(before, profiler).plan()) {
    try {
      const Measurement after = measure(with_settings(before, trial.settings), quiet);
      // Other values can send a kernel down other paths, and then the cycles are not those of the same work.
      const double work =
          ratio(after.totals[arch::Counter::PtxWarpInstructions], before.totals[arch::Counter::PtxWarpInstructions]);
      if (trial.line && std::abs(work - 1) > 0.02) continue;
      trial.kernel_cycles = after.totals.kernel_cycles;
      trial.gain = ratio(before.totals.kernel_cycles, after.totals.kernel_cycles);
      trial.changes_values = !trial.line && after.digests != before.digests;
      trials.push_back(std::move(trial));
    } catch (const InputError&) {
      continue;  // the block no longer fits, or the settings contradict each other
    } catch (const Fault&) {
      continue;
    }
  }
  std::ranges::stable_sort(trials, std::greater{}, &Trial::gain);
  return trials;
}

std::vector<TableRow> trial_table(const std::vector<Trial>& trials, bool for_architect) {
  constexpr double kNoDifference = 0.01;
  std::vector<TableRow> rows{{for_architect ? "an architect could" : "you could try", "cycles", "speed", ""}};
  for (const Trial& trial : trials) {
    if (trial.is_for_architect != for_architect) continue;
    const std::string how = trial.line                   ? "an estimate"
                            : trial.settings.size() == 1 ? one_line(trial.settings[0], 40)
                                                         : "";
    rows.push_back({trial.change, with_commas(trial.kernel_cycles),
                    std::abs(trial.gain - 1) < kNoDifference ? "no difference" : fmt::format("{:.2f}x", trial.gain),
                    trial.changes_values && !for_architect ? how + "; it leaves other values" : how});
  }
  return rows;
}

std::string trials_text(const std::vector<Trial>& trials) {
  std::string text = fmt::format("\nAdvice, from {} of the whole workload; cycles are without launch overhead\n",
                                 counted(trials.size(), "more simulation"));
  for (const bool for_architect : {false, true}) {
    const std::vector<TableRow> rows = trial_table(trials, for_architect);
    if (rows.size() > 1) text += '\n' + table_text(rows, "<>><");
  }
  return text;
}

}  // namespace warpline::explain
