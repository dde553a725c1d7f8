#include "sim/explain/profile/advice.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/explain/text.h"
#include "sim/explain/watcher.h"

namespace warpline::explain {
namespace {

using arch::Level;
using arch::Stall;

class Adviser {
 public:
  Adviser(const KernelProfile& kernel, const arch::GpuConfig& config)
      : kernel_(kernel), config_(config), totals_(kernel.totals), lines_(kernel.ptx_lines()), sum_(kernel.sum()) {}

  std::vector<Advice> advise() && {
    if (lines_.empty()) return {};
    name_the_limit();
    find_scattered_accesses();
    find_bank_conflicts();
    find_spills();
    find_lost_reuse();
    find_idle_room();
    find_idle_lanes();
    return std::move(advice_);
  }

 private:
  template <class Measure>
  const ProfiledLine& worst_line(Measure measure) const {
    return *std::ranges::max_element(lines_, {}, [&](const ProfiledLine& line) { return measure(line.profile); });
  }

  std::string place_of(const ProfiledLine& line) const { return explain::place_of(kernel_, line); }

  void name_the_limit() {
    const std::vector<Resource> resources = resources_of(kernel_, config_);
    if (resources.empty()) return;
    const Resource& limiter = limiter_among(resources);
    Advice advice{"Limited by " + limiter.name};
    if (limiter.kind == Resource::Kind::Unit) {
      advice.text = fmt::format("Where it was busiest, it was in use for {} of the time.", percent(limiter.share, 1));
    } else if (limiter.kind == Resource::Kind::Capacity) {
      advice.text =
          fmt::format("{} of its misses were for lines that twice as much would have kept.", percent(limiter.share, 1));
    } else {
      const auto unit = std::ranges::find(resources, Resource::Kind::Unit, &Resource::kind);
      advice.text = fmt::format("Waiting for it took {} of the warps' time.", percent(limiter.share, 1));
      if (unit != resources.end())
        advice.text += fmt::format(" The busiest unit was {}, at {}.", unit->name, percent(unit->share, 1));
    }
    if (limiter.use_by) blame_line(advice, limiter);
    advice_.push_back(std::move(advice));
  }

  void blame_line(Advice& advice, const Resource& limiter) const {
    u64 all = 0;
    for (const ProfiledLine& line : lines_) all += limiter.use_by(line.profile);
    if (all == 0) return;
    const ProfiledLine& worst = worst_line(limiter.use_by);
    advice.text += fmt::format(" The largest share, {}, is that of {}.", percent(limiter.use_by(worst.profile), all),
                               place_of(worst));
    advice.line = worst.number;
  }

  void find_scattered_accesses() {
    u64 waste = 0;
    for (const ProfiledLine& line : lines_) waste += line.profile.wasted_sectors();
    if (ratio(waste, sum_.sectors) < 0.25) return;
    const ProfiledLine& line = worst_line(std::mem_fn(&LineProfile::wasted_sectors));
    const LineProfile& worst = line.profile;
    advice_.push_back(
        {"Scattered accesses",
         fmt::format("Each request at {} touches {} sectors and uses {} of their bytes. Neighbouring lanes that used "
                     "neighbouring addresses would touch fewer.",
                     place_of(line), average(worst.sectors, worst.requests),
                     percent(worst.bytes_read + worst.bytes_written, worst.sectors * arch::kSectorBytes)),
         line.number});
  }

  void find_bank_conflicts() {
    if (ratio(sum_.bank_conflicts, sum_.shared_passes) < 0.2) return;
    const ProfiledLine& line = worst_line([](const LineProfile& each) { return each.bank_conflicts; });
    const LineProfile& worst = line.profile;
    advice_.push_back(
        {"Bank conflicts",
         fmt::format("{} of the passes through shared memory were repeats. The access at {} takes {} where {} would "
                     "do. Padding each row by one element, or another stride, puts lanes in different banks.",
                     percent(sum_.bank_conflicts, sum_.shared_passes), place_of(line),
                     average(worst.shared_passes, worst.shared_requests),
                     average(worst.shared_passes - worst.bank_conflicts, worst.shared_requests)),
         line.number});
  }

  void find_spills() {
    if (ratio(sum_.spills, sum_.executions) < 0.01) return;
    advice_.push_back(
        {"Register spills",
         fmt::format("With {} registers for each thread, {} of the instructions only move values to and from local "
                     "memory, which saw {}. More registers would end that, but can cost resident warps.",
                     kernel_.program.registers_per_thread, percent(sum_.spills, sum_.executions),
                     in_binary_units(totals_.local_bytes())),
         worst_line([](const LineProfile& line) { return line.spills; }).number});
  }

  void find_lost_reuse() {
    for (const Level level : {Level::L1, Level::L2}) {
      const Misses& misses = sum_.at(level).misses;
      if (ratio(misses.capacity + misses.conflict, sum_.at(level).reads) < 0.2 || kernel_.buffers.empty()) continue;
      const bool is_conflict = misses.conflict > misses.capacity;
      const auto lost = [&](const auto& entry) {
        const Misses& own = entry.second.at(level).misses;
        return is_conflict ? own.conflict : own.capacity;
      };
      const BufferProfile& buffer = std::ranges::max_element(kernel_.buffers, {}, lost)->second;
      const std::string start =
          fmt::format("{} of its reads missed on data that it had held before, most of all in '{}'",
                      percent(misses.capacity + misses.conflict, sum_.at(level).reads), one_line(buffer.name));
      if (is_conflict) {
        advice_.push_back(
            {fmt::format("Conflicts in the {}", label_of(level)),
             start + ". There was room, but in other sets, as happens with strides that are large powers of two."});
        continue;
      }
      const u64 kib = level == Level::L1 ? kernel_.occupancy.l1_kib : config_.l2.size_kib;
      advice_.push_back({fmt::format("Too much for the {}", label_of(level)),
                         fmt::format("{}. It holds {}; half of that buffer's reuses come within {}.", start,
                                     in_binary_units(kib * 1024.0),
                                     in_binary_units((level == Level::L1 ? buffer.in_core : buffer.in_l2).median()))});
    }
  }

  void find_idle_room() {
    const u64 blocks = kernel_.grid.volume();
    if (blocks < config_.cores) {
      advice_.push_back(
          {"Too few blocks", fmt::format("The grid has {} for {} cores, so {} had nothing to do.",
                                         counted(blocks, "block"), config_.cores, config_.cores - blocks)});
    } else if (2 * kernel_.occupancy.warps_per_core <= config_.core.max_warps &&
               blocks > u64{config_.cores} * kernel_.occupancy.blocks_per_core &&
               2 * totals_.counters[Stall::Issued] < sum_.cycles()) {
      advice_.push_back({"Low occupancy", fmt::format("There is room for {}.", occupancy_text(kernel_, config_))});
    }
  }

  void find_idle_lanes() {
    if (ratio(sum_.lanes, sum_.executions) > 0.65 * std::min<u64>(kWarpLanes, kernel_.block.volume())) return;
    const ProfiledLine& line =
        worst_line([](const LineProfile& each) { return each.executions * kWarpLanes - each.lanes; });
    advice_.push_back({"Idle lanes",
                       fmt::format("An instruction had {} of its 32 lanes active on average, and {} at {}: a warp's "
                                   "lanes take different paths, or have different amounts of work.",
                                   average(sum_.lanes, sum_.executions),
                                   average(line.profile.lanes, line.profile.executions), place_of(line)),
                       line.number});
  }

  const KernelProfile& kernel_;
  const arch::GpuConfig& config_;
  const Totals& totals_;
  std::vector<ProfiledLine> lines_;
  LineProfile sum_;
  std::vector<Advice> advice_;
};

}  // namespace

double dram_bytes_per_cycle(const arch::GpuConfig& config) {
  return config.dram.gigabytes_per_second * 1e3 / config.clock_mhz;
}

std::string place_of(const KernelProfile& kernel, const ProfiledLine& line) {
  const std::string source = source_place(*kernel.program.module, line.source_file, line.source_line);
  return fmt::format("PTX line {}{}", line.number, source.empty() ? "" : " (" + source + ")");
}

Residency residency_of(const KernelProfile& kernel, const arch::GpuConfig& config) {
  const arch::Occupancy& room = kernel.occupancy;
  return Residency{room.blocks_per_core, room.warps_per_core, room.limiter}.held_to(kernel.grid.volume(), config.cores);
}

std::string occupancy_text(const KernelProfile& kernel, const arch::GpuConfig& config) {
  const Residency residency = residency_of(kernel, config);
  std::string detail;
  if (residency.limiter == "registers")
    detail = fmt::format(" ({} for each thread)", kernel.program.registers_per_thread);
  if (residency.limiter == "shared memory")
    detail = fmt::format(" ({} for each block)", in_binary_units(kernel.shared_bytes));
  return fmt::format("up to {} on a core, which is {} of its {} warps; limited by {}{}",
                     counted(residency.blocks, "block"), residency.warps, config.core.max_warps, residency.limiter,
                     detail);
}

std::vector<Advice> advise(const KernelProfile& kernel, const arch::GpuConfig& config) {
  return Adviser(kernel, config).advise();
}

}  // namespace warpline::explain
