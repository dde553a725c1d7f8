#include "sim/explain/profile/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "sim/explain/text.h"

namespace warpline::explain {
namespace {

using arch::CacheCounter;
using arch::Counter;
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

  std::string place_of(const ProfiledLine& line) const {
    const auto& files = kernel_.program.module->source_files;
    const auto file = files.find(line.source_file);
    if (!line.source_line || file == files.end()) return fmt::format("PTX line {}", line.number);
    return fmt::format("PTX line {} ({}:{})", line.number,
                       one_line(std::filesystem::path(file->second).filename().string()), line.source_line);
  }

  void name_the_limit() {
    constexpr double kBusy = 0.6;
    const Utilisation busiest = utilisation_of(totals_, config_).front();
    if (busiest.share >= kBusy) {
      advice_.push_back({fmt::format("Limited by {}", busiest.part),
                         fmt::format("It ran at {} of its peak, so the way to go faster is to ask less of it.",
                                     percent(busiest.share, 1))});
      return;
    }
    const Stall stall = totals_.chief_stall();
    Advice advice{"Limited by waiting",
                  fmt::format("Nothing ran near its peak: the busiest part was {}, at {}. Of the cycles in which a "
                              "scheduler had work, {} went on '{}': {}.",
                              busiest.part, percent(busiest.share, 1), percent(totals_.counters[stall], sum_.cycles()),
                              label_of(stall), meaning_of(stall))};
    const ProfiledLine& load = worst_line([](const LineProfile& line) { return line.awaited; });
    if (load.profile.awaited && (stall == Stall::Memory || stall == Stall::SharedMemory)) {
      advice.text += fmt::format(" The load at {} caused {} of the waiting for loads.", place_of(load),
                                 percent(load.profile.awaited, sum_.awaited));
      advice.line = load.number;
    }
    advice_.push_back(std::move(advice));
  }

  void find_scattered_accesses() {
    const auto unused = [](const LineProfile& line) {
      return line.sectors * arch::kSectorBytes - line.bytes_read - line.bytes_written;
    };
    // One value that all lanes read leaves most of its sector unused too, but nothing could be better.
    const auto avoidable = [&](const LineProfile& line) {
      return line.sectors >= 2 * line.requests ? unused(line) : 0;
    };
    u64 waste = 0;
    for (const ProfiledLine& line : lines_) waste += avoidable(line.profile);
    if (ratio(waste, sum_.sectors * arch::kSectorBytes) < 0.25) return;
    const ProfiledLine& line = worst_line(avoidable);
    const LineProfile& worst = line.profile;
    advice_.push_back(
        {"Scattered accesses",
         fmt::format("Each request at {} touches {} sectors and uses {} of their bytes. Let neighbouring lanes use "
                     "neighbouring addresses, or go through shared memory.",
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
                     "do. Pad each row by one element, or change the stride, so that lanes fall in different banks.",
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
                     "memory, which saw {}. Raise max_registers, or keep fewer values alive at once.",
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
        advice_.push_back({fmt::format("Conflicts in the {}", label_of(level)),
                           start + ". There was room, but in other sets: avoid strides that are large powers of two."});
        continue;
      }
      const u64 kib = level == Level::L1 ? kernel_.occupancy.l1_kib : config_.l2.size_kib;
      advice_.push_back(
          {fmt::format("Too much for the {}", label_of(level)),
           fmt::format("{}. It holds {}; half of that buffer's reuses come within {}. Work on smaller tiles{}.", start,
                       in_binary_units(kib * 1024.0),
                       in_binary_units((level == Level::L1 ? buffer.in_core : buffer.in_l2).median()),
                       level == Level::L1 ? ", or let 'warpline compare --per-load' choose loads to bypass it" : "")});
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
      advice_.push_back({"Low occupancy", fmt::format("There is room for {}. More warps would hide more waiting.",
                                                      occupancy_text(kernel_, config_))});
    }
  }

  void find_idle_lanes() {
    if (ratio(sum_.lanes, sum_.executions) > 0.65 * kWarpLanes) return;
    const ProfiledLine& line =
        worst_line([](const LineProfile& each) { return each.executions * kWarpLanes - each.lanes; });
    advice_.push_back({"Idle lanes",
                       fmt::format("An instruction had {} of its 32 lanes active on average, and {} at {}. Give the "
                                   "lanes of a warp the same path and the same amount of work.",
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

std::vector<Utilisation> utilisation_of(const Totals& totals, const arch::GpuConfig& config) {
  const double cycles = totals.kernel_cycles, core_cycles = cycles * config.cores;
  const auto l2_share = [&](CacheCounter counter, double bytes_per_cycle) {
    return ratio(totals.bytes(Level::L2, counter), cycles * config.l2.slices * bytes_per_cycle);
  };
  const double passes = totals[Counter::SharedLoadWavefronts] + totals[Counter::SharedStoreWavefronts];
  const auto lanes_of = [&](isa::Unit unit) { return config.pipes[static_cast<size_t>(unit)].lanes; };
  std::vector<Utilisation> parts{
      {"instruction issue", ratio(totals.counters[Stall::Issued], totals.scheduler_cycles())},
      {"f32 arithmetic", ratio(totals[Counter::SingleOperations], 2 * core_cycles * lanes_of(isa::Unit::Single))},
      {"f64 arithmetic", ratio(totals[Counter::DoubleOperations], 2 * core_cycles * lanes_of(isa::Unit::Double))},
      {"shared memory", ratio(passes * config.shared.pass_cycles +
                                  totals[Counter::SharedAtomicWavefronts] * config.shared.atomic_pass_cycles,
                              core_cycles)},
      {"the cores' links",
       std::max(ratio(totals.bytes_fetched(), core_cycles * config.core_link.response_bytes_per_cycle),
                ratio(totals.bytes(Level::L2, CacheCounter::WriteSectors),
                      core_cycles * config.core_link.request_bytes_per_cycle))},
      {"L2 bandwidth", std::max(l2_share(CacheCounter::ReadSectors, config.l2.read_bytes_per_cycle),
                                l2_share(CacheCounter::WriteSectors, config.l2.write_bytes_per_cycle))},
      {"DRAM bandwidth", ratio(totals.dram_bytes(), cycles * dram_bytes_per_cycle(config))}};
  std::ranges::stable_sort(parts, std::greater{}, &Utilisation::share);
  return parts;
}

std::string occupancy_text(const KernelProfile& kernel, const arch::GpuConfig& config) {
  const arch::Occupancy& occupancy = kernel.occupancy;
  std::string detail;
  if (occupancy.limiter == "registers")
    detail = fmt::format(" ({} for each thread)", kernel.program.registers_per_thread);
  if (occupancy.limiter == "shared memory")
    detail = fmt::format(" ({} for each block)", in_binary_units(kernel.shared_bytes));
  return fmt::format("{} on each core, which is {} of its {} warps; limited by {}{}",
                     counted(occupancy.blocks_per_core, "block"), occupancy.warps_per_core, config.core.max_warps,
                     occupancy.limiter, detail);
}

std::vector<Advice> advise(const KernelProfile& kernel, const arch::GpuConfig& config) {
  return Adviser(kernel, config).advise();
}

}  // namespace warpline::explain
