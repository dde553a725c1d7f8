#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/explain/compare/comparison.h"
#include "sim/explain/compare/split_warps.h"
#include "sim/explain/profile/advice.h"
#include "sim/statistics.h"

namespace warpline::explain {
namespace {

using arch::CacheCounter;
using arch::Counter;
using arch::Level;

constexpr double kTie = 1.01;

// Whether `less` is smaller than `more` by enough to mention.
bool is_clearly_less(double less, double more) { return less * 1.05 < more; }

// Each reason sets the winner's figure against its rival's.
class Reasoner {
 public:
  Reasoner(const Measurement& winner, const Measurement& rival)
      : winner_(winner), rival_(rival), w_(winner.totals), r_(rival.totals) {}

  std::vector<std::string> reasons() && {
    if (const auto split = explain_split_warps(winner_, rival_)) reasons_.push_back(*split);
    explain_fetches();
    if (w_.counters == r_.counters && w_.cycles == r_.cycles && clock_of(winner_) == clock_of(rival_)) {
      reasons_.push_back(
          fmt::format("Every counter is equal between '{}' and '{}'.", one_line(winner_.name), one_line(rival_.name)));
      return std::move(reasons_);
    }
    const auto bytes = [](u64 count) { return in_binary_units(count); };
    const auto cost = [&](auto measure, auto show, std::string_view sentence) {
      if (is_clearly_less(measure(w_), measure(r_))) {
        reasons_.push_back(fmt::format(fmt::runtime(sentence), show(measure(w_)), show(measure(r_))));
      }
    };
    using T = const Totals&;
    cost([](T t) { return t.bytes(Level::L2, CacheCounter::WriteSectors); }, bytes,
         "It writes {} to the L2, against {}.");
    cost([](T t) { return t.dram_bytes(); }, bytes, "It moves {} to and from DRAM, against {}.");
    cost([](T t) { return t.local_bytes(); }, bytes, "Its spills and local arrays move {}, against {}.");
    cost([](T t) { return t[Counter::SharedConflicts]; }, with_commas,
         "Bank conflicts cost it {} passes through shared memory, against {}.");
    if (w_[Counter::GlobalLoadSectors])
      cost([](T t) { return t[Counter::GlobalLoadSectors]; }, with_commas, "Its loads ask for {} sectors, against {}.");
    cost([](T t) { return t[Counter::WarpInstructions]; }, with_commas, "It issues {} warp instructions, against {}.");
    explain_machine();
    explain_stalls();
    return std::move(reasons_);
  }

 private:
  static double clock_of(const Measurement& each) { return each.gpu.config->clock_mhz; }

  void explain_fetches() {
    const auto hit_rate = [](const Totals& t) {
      return percent(t[Counter::GlobalLoadSectorHits], t[Counter::GlobalLoadSectors]);
    };
    const u64 used = w_[Counter::GlobalLoadBytes], rival_used = r_[Counter::GlobalLoadBytes];
    if (!used || !rival_used) return;
    const u64 fetched = w_.bytes_fetched(), rival_fetched = r_.bytes_fetched();
    if (!is_clearly_less(fetched, rival_fetched) && !is_clearly_less(rival_fetched, fetched)) {
      reasons_.push_back(
          fmt::format("Both fetch about {} from the L2, for the {} that the loads use; the L1 hits {} and {}.",
                      in_binary_units(fetched), in_binary_units(used), hit_rate(w_), hit_rate(r_)));
      return;
    }
    reasons_.push_back(
        fmt::format("It fetches {} from the L2 for the {} that its loads use, {} {}{}: {:.2f} bytes for each byte "
                    "used, against {:.2f}.",
                    in_binary_units(fetched), in_binary_units(used),
                    fetched < rival_fetched ? "against" : "though the other fetches only",
                    in_binary_units(rival_fetched), used == rival_used ? "" : " for " + in_binary_units(rival_used),
                    ratio(fetched, used), ratio(rival_fetched, rival_used)));
    const u64 rival_fills = r_.counters.of(Level::L1, CacheCounter::FillSectors);
    const u64 rival_misses =
        r_.counters.of(Level::L1, CacheCounter::ReadSectors) - r_.counters.of(Level::L1, CacheCounter::ReadHits);
    if (fetched < rival_fetched && is_clearly_less(rival_misses, rival_fills)) {
      reasons_.push_back(
          fmt::format("Through the L1, the other fetches {:.1f} sectors for each one that misses, and its {} of hits "
                      "do not make up for that.",
                      ratio(rival_fills, rival_misses), hit_rate(r_)));
    } else if (hit_rate(w_) != hit_rate(r_)) {
      reasons_.push_back(
          fmt::format("The L1 answers {} of the sectors that it asks for, against {}.", hit_rate(w_), hit_rate(r_)));
    }
  }

  void explain_machine() {
    const arch::GpuConfig &mine = *winner_.gpu.config, &theirs = *rival_.gpu.config;
    if (mine.cores != theirs.cores || mine.clock_mhz != theirs.clock_mhz) {
      reasons_.push_back(fmt::format("It has {} at {} MHz, against {} at {} MHz.", counted(mine.cores, "core"),
                                     mine.clock_mhz, theirs.cores, theirs.clock_mhz));
    }
    if (mine.dram.gigabytes_per_second > theirs.dram.gigabytes_per_second) {
      reasons_.push_back(fmt::format("Its DRAM can move {} GB/s, against {}, of which the other uses {}.",
                                     mine.dram.gigabytes_per_second, theirs.dram.gigabytes_per_second,
                                     percent(r_.dram_bytes(), r_.kernel_cycles * dram_bytes_per_cycle(theirs))));
    }
    const u64 overhead = w_.cycles - w_.kernel_cycles, rival_overhead = r_.cycles - r_.kernel_cycles;
    if (is_clearly_less(overhead, rival_overhead)) {
      reasons_.push_back(fmt::format("Launch overhead costs it {}, against {}.", counted(overhead, "cycle"),
                                     with_commas(rival_overhead)));
    }
    if (1.2 * r_.resident_warps(theirs) < w_.resident_warps(mine)) {
      reasons_.push_back(fmt::format("It keeps {:.1f} warps on each core, against {:.1f}.", w_.resident_warps(mine),
                                     r_.resident_warps(theirs)));
    }
  }

  // The cycles of an average scheduler add up to the kernel's, so this says where the difference went.
  void explain_stalls() {
    const auto cycles = [](const Totals& t, arch::Stall stall) {
      return ratio(t.counters[stall], t.scheduler_cycles()) * t.kernel_cycles;
    };
    const arch::Stall stall =
        std::ranges::max(kStalls, {}, [&](arch::Stall each) { return cycles(r_, each) - cycles(w_, each); });
    if (!is_clearly_less(cycles(w_, stall), cycles(r_, stall))) return;
    reasons_.push_back(fmt::format("An average scheduler spends {} on '{}' ({}), against {}.",
                                   counted(cycles(w_, stall), "cycle"), label_of(stall), meaning_of(stall),
                                   with_commas(cycles(r_, stall))));
  }

  const Measurement &winner_, &rival_;
  const Totals &w_, &r_;
  std::vector<std::string> reasons_;
};

// One workload should leave the same values however it is run.
std::vector<std::string> warnings_about(const std::vector<Measurement>& measurements) {
  std::vector<std::string> warnings;
  for (const Measurement& each : measurements) {
    const Measurement& first = *std::ranges::find(measurements, each.workload->file,
                                                  [](const Measurement& other) { return other.workload->file; });
    const auto differing = std::ranges::mismatch(each.digests, first.digests).in1;
    if (differing == each.digests.end()) continue;
    warnings.push_back(fmt::format(
        "'{}' and '{}' leave different values in buffer '{}'. The order of atomics can do that, and so can a race or a "
        "stale read: 'warpline run --check' looks for those.",
        one_line(first.name), one_line(each.name),
        one_line(each.workload->buffers[differing - each.digests.begin()].name)));
  }
  return warnings;
}

}  // namespace

Verdict verdict_on(const std::vector<Measurement>& measurements) {
  std::vector<size_t> order(measurements.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return measurements[i].microseconds(); });
  const auto gain_over = [&](size_t i) {
    return ratio(measurements[i].microseconds(), measurements[order[0]].microseconds());
  };

  Verdict verdict{.fastest = order[0], .rival = order[0] == 0 ? order[1] : 0};
  if (gain_over(verdict.rival) < kTie) {
    // Among equals there is nothing to explain, so turn to the best of those that are slower, or that differ at all.
    const auto slower = std::ranges::find_if(order, [&](size_t i) { return gain_over(i) >= kTie; });
    const auto different = std::ranges::find_if(
        order, [&](size_t i) { return !(measurements[i].totals.counters == measurements[order[0]].totals.counters); });
    if (slower != order.end() || different != order.end()) verdict.rival = slower != order.end() ? *slower : *different;
  }
  const Measurement &winner = measurements[verdict.fastest], &rival = measurements[verdict.rival];
  verdict.speedup = gain_over(verdict.rival);
  verdict.is_tie = verdict.speedup < kTie;
  const bool same_clock = winner.gpu.config->clock_mhz == rival.gpu.config->clock_mhz;
  const std::string figures =
      same_clock
          ? fmt::format("{} against {}", counted(winner.totals.cycles, "cycle"), with_commas(rival.totals.cycles))
          : fmt::format("{:.2f} us against {:.2f} us", winner.microseconds(), rival.microseconds());
  verdict.headline = verdict.is_tie ? fmt::format("A tie: '{}' is within 1% of '{}', at {}.", one_line(winner.name),
                                                  one_line(rival.name), figures)
                                    : fmt::format("'{}' is {:.2f} times as fast as '{}': {}.", one_line(winner.name),
                                                  verdict.speedup, one_line(rival.name), figures);
  verdict.reasons = Reasoner(winner, rival).reasons();
  verdict.warnings = warnings_about(measurements);
  const std::optional<u64> margin = margin_of_cycles(winner.launches), rival_margin = margin_of_cycles(rival.launches);
  if (margin || rival_margin) verdict.headline += " These are estimates.";
  const double most = 1 + ratio(margin.value_or(0), winner.totals.cycles);
  if ((margin || rival_margin) && verdict.speedup * (1 - ratio(rival_margin.value_or(0), rival.totals.cycles)) < most)
    verdict.warnings.emplace_back("their confidence intervals overlap, so only a run without --sample can rank them.");
  return verdict;
}

}  // namespace warpline::explain
