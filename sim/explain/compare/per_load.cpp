#include "sim/explain/compare/per_load.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "isa/base/errors.h"
#include "sim/explain/check/stale_reads.h"

namespace warpline::explain {
namespace {

// Any change shifts the timing a little, so less than this share of the kernels' cycles is not worth an edit.
constexpr double kNoDifference = 0.01;

class LoadSearch {
 public:
  LoadSearch(const Variant& variant, DeviceOptions options, PerLoadOptions search)
      : variant_(variant), options_(std::move(options)), search_(search) {}

  PerLoadResult run() && {
    run_as_written();
    // A kernel that spins on a stale flag would never end.
    const u64 patience = 50 * tried_[written_]->totals.cycles + 100'000;
    options_.max_cycles = options_.max_cycles ? std::min(options_.max_cycles, patience) : patience;
    const Plan off(loads_.size(), false);
    if (!attempt(off)) throw Fault("with the loads bypassed: " + last_fault_);
    const Plan on = cache_all_that_may_be();

    const size_t free = free_loads_heaviest_first().size();
    const bool is_exhaustive =
        free <= kMostForEveryPlan && (u64{1} << free) + simulations_ <= search_.most_simulations + 2;
    is_exhaustive ? try_every_plan() : climb();
    // The table says what each load's other choice would cost, and trying those can turn up a plan with fewer edits.
    Plan best;
    while (best != fewest_edits()) {
      best = fewest_edits();
      for (const size_t i : free_loads_heaviest_first()) try_plan(with(best, {i}, !best[i]));
    }

    PerLoadResult result{loads_,        *tried_[written_], *tried_[on],   *tried_[off],
                         *tried_[best], simulations_,      is_exhaustive, ran_out_};
    result.as_written.name = "as written";
    result.all_on.name = "all cached";
    result.all_off.name = "all bypassed";
    result.best.name = "chosen for each load";
    for (size_t i = 0; i < loads_.size(); ++i) {
      result.loads[i].cached = best[i];
      const auto other = tried_.find(with(best, {i}, !best[i]));
      if (other != tried_.end() && other->second) result.loads[i].cycles_otherwise = other->second->totals.cycles;
    }
    return result;
  }

 private:
  using Plan = std::vector<bool>;  // whether each load is cached
  static constexpr size_t kMostForEveryPlan = 4;

  void run_as_written() {
    Findings findings;
    StaleReads checker(findings);
    auto [measurement, sites] = find_load_sites(variant_, options_, checker);
    ++simulations_;
    for (LoadSite& site : sites) {
      LoadChoice& load = loads_.emplace_back(LoadChoice{std::move(site)});
      written_.push_back(load.is_cached_as_written);
      if (!load.is_cached_as_written) load.pinned = load.coherence;
      if (load.reads_others) note_race(load, "another block writes what it reads");
    }
    note_stale_reads(findings, rewrite(written_).second, written_);
    tried_[written_] = std::move(measurement);
  }

  // Whoever wrote a cached load that races has accepted that already.
  void note_race(LoadChoice& load, const char* cause) const {
    if (!load.coherence.empty()) return;
    load.races = true;
    if (!load.is_cached_as_written && !search_.accepts_races && load.pinned.empty()) load.pinned = cause;
  }

  void note_stale_reads(const Findings& findings, const std::vector<u32>& offsets, const Plan& plan) {
    for (const Finding& finding : findings.groups()) {
      const size_t i = std::ranges::find(offsets, finding.offset) - offsets.begin();
      if (i < offsets.size() && plan[i]) note_race(loads_[i], "cached, it reads stale data");
    }
  }

  // Returns the PTX, and where each load now stands in it.
  std::pair<std::string, std::vector<u32>> rewrite(const Plan& plan) const {
    const std::string& original = variant_.workload->ptx;
    std::string ptx;
    std::vector<u32> offsets;
    size_t copied = 0;
    for (size_t i = 0; i < loads_.size(); ++i) {
      const LoadSite& site = loads_[i];
      ptx.append(original, copied, site.offset - copied);
      offsets.push_back(ptx.size());
      const bool stays = plan[i] == written_[i] || !site.coherence.empty();
      ptx += stays ? site.opcode : with_cache_operator(site.opcode, plan[i] ? "ca" : "cg");
      copied = site.offset + site.opcode.size();
    }
    return {ptx.append(original, copied), offsets};
  }

  // Returns whether the plan ran to its end, and is still allowed.
  bool attempt(const Plan& plan) {
    const auto [entry, is_new] = tried_.try_emplace(plan);
    if (is_new) {
      auto workload = std::make_shared<Workload>(*variant_.workload);
      std::vector<u32> offsets;
      std::tie(workload->ptx, offsets) = rewrite(plan);
      Findings findings;
      StaleReads checker(findings);
      ++simulations_;
      try {
        entry->second = measure({variant_.name, workload, variant_.gpu}, options_, {&checker});
      } catch (const Fault& fault) {
        last_fault_ = fault.what();
      }
      note_stale_reads(findings, offsets, plan);
    }
    return entry->second && is_allowed(plan);
  }

  Plan cache_all_that_may_be() {
    for (Plan last;;) {
      Plan plan;
      for (const LoadChoice& load : loads_) plan.push_back(load.pinned.empty());
      if (attempt(plan)) return plan;
      if (plan == last) throw Fault("with the loads cached: " + last_fault_);
      last = plan;
    }
  }

  static Plan with(Plan plan, const std::vector<size_t>& loads, bool cached) {
    for (const size_t i : loads) plan[i] = cached;
    return plan;
  }

  bool is_allowed(const Plan& plan) const {
    for (size_t i = 0; i < plan.size(); ++i) {
      if (plan[i] && !loads_[i].pinned.empty()) return false;
    }
    return true;
  }

  double cycles_of(const Plan& plan) const { return tried_.at(plan)->totals.kernel_cycles; }

  // A load that has just been pinned may rule out the best plan so far, so this looks at all of them.
  Plan fastest() const {
    Plan best = written_;
    for (const auto& [plan, outcome] : tried_) {
      if (outcome && is_allowed(plan) && cycles_of(plan) < cycles_of(best)) best = plan;
    }
    return best;
  }

  // Among the plans that are as good as the fastest.
  Plan fewest_edits() const {
    const auto cost = [&](const Plan& plan) {
      size_t edits = 0;
      for (size_t i = 0; i < plan.size(); ++i) edits += plan[i] != written_[i];
      return std::pair(edits, cycles_of(plan));
    };
    Plan best = fastest();
    const double good_enough = cycles_of(best) * (1 + kNoDifference);
    for (const auto& [plan, outcome] : tried_) {
      if (outcome && is_allowed(plan) && cycles_of(plan) <= good_enough && cost(plan) < cost(best)) best = plan;
    }
    return best;
  }

  // Returns whether the fastest plan has changed.
  bool try_plan(const Plan& plan) {
    if (!is_allowed(plan) || tried_.contains(plan)) return false;
    if (simulations_ >= search_.most_simulations) {
      ran_out_ = true;
      return false;
    }
    const Plan before = fastest();
    attempt(plan);
    return fastest() != before;
  }

  std::vector<size_t> free_loads_heaviest_first() const {
    std::vector<size_t> loads;
    for (size_t i = 0; i < loads_.size(); ++i) {
      if (loads_[i].pinned.empty() && loads_[i].coherence.empty()) loads.push_back(i);
    }
    std::ranges::stable_sort(loads, std::greater{}, [&](size_t i) { return loads_[i].sectors; });
    return loads;
  }

  void try_every_plan() {
    const std::vector<size_t> loads = free_loads_heaviest_first();
    for (u32 chosen = 0; chosen < 1U << loads.size(); ++chosen) {
      Plan plan = with(written_, loads, false);
      for (const u32 bit : Bits(chosen)) plan[loads[bit]] = true;
      try_plan(plan);
    }
  }

  // The loads of one buffer move together first: in an unrolled loop, changing one alone gains little.
  void climb() {
    const std::vector<size_t> loads = free_loads_heaviest_first();
    std::map<std::vector<std::string>, std::vector<size_t>> groups;
    for (const size_t i : loads) groups[loads_[i].buffers].push_back(i);
    for (bool gained = true; gained;) {
      gained = false;
      for (const auto& [buffers, group] : groups) {
        for (const bool cached : {false, true}) gained |= try_plan(with(fastest(), group, cached));
      }
      if (gained) continue;
      for (const size_t i : loads) gained |= try_plan(with(fastest(), {i}, !fastest()[i]));
    }
  }

  const Variant& variant_;
  DeviceOptions options_;
  PerLoadOptions search_;
  u64 simulations_ = 0;
  std::vector<LoadChoice> loads_;
  Plan written_;
  std::map<Plan, std::optional<Measurement>> tried_;  // nothing for a plan that faulted
  bool ran_out_ = false;
  std::string last_fault_;
};

std::string other_choice_of(const LoadChoice& load, const Totals& best) {
  if (!load.pinned.empty() && !load.races) return "ruled out: " + load.pinned;
  std::string effect = "not tried";
  if (load.cycles_otherwise) {
    const double change = ratio(static_cast<double>(*load.cycles_otherwise) - best.cycles, best.kernel_cycles);
    effect = std::abs(change) <= kNoDifference ? "no difference" : fmt::format("{:+.1f}% cycles", 100 * change);
  }
  if (load.pinned.empty()) return effect + (load.races && load.cached ? "; cached, it races" : "");
  return (load.cycles_otherwise ? effect + ", but " : "ruled out: ") + load.pinned;
}

}  // namespace

PerLoadResult choose_per_load(const Variant& variant, const DeviceOptions& options, PerLoadOptions search) {
  return LoadSearch(variant, options, search).run();
}

std::string what_to_write(const LoadChoice& load) {
  if (load.cached == load.is_cached_as_written || !load.coherence.empty()) return "";
  const char* cache_operator = load.cached ? "ca" : "cg";
  if (load.source.find(".py:") != std::string::npos) return fmt::format("cache_modifier=\".{}\"", cache_operator);
  const bool is_cuda = load.source.find(".cu") != std::string::npos;
  return is_cuda ? fmt::format("__ld{}(&{}[...])", cache_operator, load.buffers.size() == 1 ? load.buffers[0] : "x")
                 : with_cache_operator(load.opcode, cache_operator);
}

std::vector<TableRow> per_load_table(const PerLoadResult& result) {
  std::vector<TableRow> rows{{"source", "PTX line", "load", "buffer", "requests", "choice", "the other choice"}};
  for (const LoadChoice& load : result.loads) {
    const std::string edit = one_line(what_to_write(load), 60), choice = load.cached ? "cache" : "bypass";
    rows.push_back({load.source.empty() ? "-" : load.source, std::to_string(load.line), load.opcode,
                    one_line(fmt::to_string(fmt::join(load.buffers, ", ")), 40), with_commas(load.requests),
                    edit.empty() ? choice + ", as written" : choice + ": write " + edit,
                    other_choice_of(load, result.best.totals)});
  }
  return rows;
}

std::string per_load_summary(const PerLoadResult& result) {
  if (result.loads.empty()) return "No global load ran, so there is nothing to choose.";
  const auto gain_over = [&](const Measurement& other) {
    return ratio(other.totals.cycles, result.best.totals.cycles);
  };
  const auto edits =
      std::ranges::count_if(result.loads, [](const LoadChoice& load) { return !what_to_write(load).empty(); });
  const auto held_back = [](const LoadChoice& load) { return load.races && !load.pinned.empty(); };
  return fmt::format(
      "{} That is {:.2f} times as fast as caching all that may be, and {:.2f} times as fast as bypassing all. {} in "
      "{}.{}",
      edits ? fmt::format("Change {} of {}, to be {:.2f} times as fast as the code as written.", edits,
                          counted(result.loads.size(), "load"), gain_over(result.as_written))
            : "Leave the code as written: no choice gains 1%.",
      gain_over(result.all_on), gain_over(result.all_off),
      result.ran_out         ? "The search stopped at its limit (--max-simulations),"
      : result.is_exhaustive ? "Every combination was tried,"
                             : "No change to one load, or to the loads of one buffer, did better,",
      counted(result.simulations, "simulation"),
      std::ranges::any_of(result.loads, held_back)
          ? " If old values do no harm, --accept-races lets the loads that race be cached."
          : "");
}

}  // namespace warpline::explain
