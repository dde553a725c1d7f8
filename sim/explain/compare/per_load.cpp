#include "sim/explain/compare/per_load.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "isa/base/errors.h"
#include "sim/explain/check/stale_reads.h"

namespace warpline::explain {
namespace {

std::vector<std::string_view> words_of_opcode(std::string_view opcode) {
  std::vector<std::string_view> words;
  for (size_t first = 0; first <= opcode.size();) {
    const size_t end = std::min(opcode.find('.', first), opcode.size());
    words.push_back(opcode.substr(first, end - first));
    first = end + 1;
  }
  return words;
}

// `.cg` counts: it is how programs ask for fresh data where they do not use `volatile`.
std::string coherence_asked_by(std::string_view opcode) {
  for (const std::string_view word : words_of_opcode(opcode)) {
    if (word == "volatile" || word == "relaxed" || word == "acquire" || word == "cv" || word == "cg") {
      return fmt::format("it is .{}", word);
    }
  }
  return "";
}

struct LoadSite : LoadChoice {
  u32 offset = 0;
  std::string opcode;
  u64 sectors = 0;
};

// Lists the `ld` instructions that reach global memory.
class LoadCensus : public Watcher {
 public:
  void accessed(const arch::AccessEvent& event) override {
    const LaneMask lanes = event.access.in(isa::Space::Global);
    const isa::Origin& origin = program().origins[event.in.origin];
    if (!lanes || event.in.kind != isa::Kind::Load || !origin.opcode.starts_with("ld.")) return;
    LoadSite& site = sites[origin.position.offset];
    if (site.requests++ == 0) {
      site.line = origin.position.line;
      site.statement = statement_at(*program().module, origin);
      site.offset = origin.position.offset;
      site.opcode = origin.opcode;
      site.pinned = coherence_asked_by(origin.opcode);
    }
    site.sectors += footprint_of(event.access, lanes).sectors;
    for (const u32 lane : Bits(event.access.allocation ? lanes & -lanes : lanes)) {
      const isa::Allocation* buffer = launch().memory->find(event.access.address[lane]);
      const std::string name = buffer_name(*buffer);
      if (std::ranges::find(site.buffers, name) == site.buffers.end()) site.buffers.push_back(name);
      if (buffer->coherent && site.pinned.empty()) site.pinned = "its buffer is coherent";
    }
  }

  std::map<u32, LoadSite> sites;
};

class LoadSearch {
 public:
  LoadSearch(const Variant& variant, DeviceOptions options, u64 most_simulations)
      : variant_(variant), options_(std::move(options)), most_simulations_(most_simulations) {}

  PerLoadResult run() && {
    list_loads();
    const Plan off(sites_.size(), false);
    const Measurement* all_off = attempt(off);
    if (!all_off) throw Fault(last_fault_);
    // A kernel that spins on a stale flag would never end.
    const u64 patience = 50 * all_off->totals.cycles + 100'000;
    options_.max_cycles = options_.max_cycles ? std::min(options_.max_cycles, patience) : patience;
    const Plan on = cache_all_that_may_be();

    best_ = off;
    try_plan(on);
    const auto free = static_cast<size_t>(std::ranges::count(on, true));
    const bool is_exhaustive = free <= kMostForEveryPlan && (u64{1} << free) + simulations_ <= most_simulations_ + 2;
    is_exhaustive ? try_every_plan() : climb();

    PerLoadResult result{{}, *tried_[on], *tried_[off], *tried_[best_], simulations_, is_exhaustive, ran_out_};
    result.all_on.name = "all cached";
    result.all_off.name = "all bypassed";
    result.best.name = "chosen for each load";
    for (size_t i = 0; i < sites_.size(); ++i) {
      LoadChoice& load = result.loads.emplace_back(sites_[i]);
      load.cached = best_[i];
      const auto other = tried_.find(with(best_, {i}, !best_[i]));
      if (other != tried_.end() && other->second) load.cycles_otherwise = other->second->totals.cycles;
    }
    return result;
  }

 private:
  using Plan = std::vector<bool>;  // whether each load is cached
  static constexpr size_t kMostForEveryPlan = 4;

  void list_loads() {
    auto bypassed = std::make_shared<Workload>(*variant_.workload);
    bypassed->load_cache = isa::LoadCache::Cg;
    LoadCensus census;
    measure({variant_.name, bypassed, variant_.gpu}, options_, {&census});
    ++simulations_;
    for (auto& [offset, site] : census.sites) sites_.push_back(std::move(site));
  }

  // Returns the PTX, and where each load now stands in it.
  std::pair<std::string, std::vector<u32>> rewrite(const Plan& plan) const {
    const std::string& original = variant_.workload->ptx;
    std::string ptx;
    std::vector<u32> offsets;
    size_t copied = 0;
    for (size_t i = 0; i < sites_.size(); ++i) {
      const LoadSite& site = sites_[i];
      ptx.append(original, copied, site.offset - copied);
      offsets.push_back(ptx.size());
      ptx += coherence_asked_by(site.opcode).empty() ? with_cache_operator(site.opcode, plan[i] ? "ca" : "cg")
                                                     : site.opcode;
      copied = site.offset + site.opcode.size();
    }
    return {ptx.append(original, copied), offsets};
  }

  // Null if the plan faults, or lets a load that it caches read stale data. Such a load is pinned.
  const Measurement* attempt(const Plan& plan) {
    const auto [entry, is_new] = tried_.try_emplace(plan);
    std::optional<Measurement>& outcome = entry->second;
    if (!is_new) return outcome ? &*outcome : nullptr;
    auto workload = std::make_shared<Workload>(*variant_.workload);
    std::vector<u32> offsets;
    std::tie(workload->ptx, offsets) = rewrite(plan);
    Findings findings;
    StaleReads checker(findings);
    ++simulations_;
    try {
      outcome = measure({variant_.name, workload, variant_.gpu}, options_, {&checker});
    } catch (const Fault& fault) {
      last_fault_ = fault.what();
    }
    for (const Finding& finding : findings.groups()) {
      const size_t i = std::ranges::find(offsets, finding.offset) - offsets.begin();
      if (i == offsets.size() || !plan[i]) continue;
      sites_[i].pinned = "cached, it reads stale data";
      outcome.reset();
    }
    return outcome ? &*outcome : nullptr;
  }

  Plan cache_all_that_may_be() {
    for (Plan last;;) {
      Plan plan;
      for (const LoadSite& site : sites_) plan.push_back(site.pinned.empty());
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
      if (plan[i] && !sites_[i].pinned.empty()) return false;
    }
    return true;
  }

  // Returns whether the plan is the new best.
  bool try_plan(const Plan& plan) {
    if (!is_allowed(plan)) return false;
    if (simulations_ >= most_simulations_ && !tried_.contains(plan)) {
      ran_out_ = true;
      return false;
    }
    attempt(plan);
    // A load that has just been pinned may rule out the best plan so far, so look at all of them.
    const Plan before = best_;
    for (const auto& [other, outcome] : tried_) {
      if (!outcome || !is_allowed(other)) continue;
      if (!is_allowed(best_) || outcome->totals.cycles < tried_[best_]->totals.cycles) best_ = other;
    }
    return best_ != before;
  }

  std::vector<size_t> free_loads_heaviest_first() const {
    std::vector<size_t> loads;
    for (size_t i = 0; i < sites_.size(); ++i) {
      if (sites_[i].pinned.empty()) loads.push_back(i);
    }
    std::ranges::stable_sort(loads, std::greater{}, [&](size_t i) { return sites_[i].sectors; });
    return loads;
  }

  void try_every_plan() {
    const std::vector<size_t> loads = free_loads_heaviest_first();
    for (u32 chosen = 0; chosen < 1U << loads.size(); ++chosen) {
      Plan plan(sites_.size(), false);
      for (const u32 bit : Bits(chosen)) plan[loads[bit]] = true;
      try_plan(plan);
    }
  }

  // The loads of one buffer move together first: in an unrolled loop, changing one alone gains little.
  void climb() {
    const std::vector<size_t> loads = free_loads_heaviest_first();
    std::map<std::vector<std::string>, std::vector<size_t>> groups;
    for (const size_t i : loads) groups[sites_[i].buffers].push_back(i);
    for (bool gained = true; gained;) {
      gained = false;
      for (const auto& [buffers, group] : groups) {
        for (const bool cached : {false, true}) gained |= try_plan(with(best_, group, cached));
      }
      if (gained) continue;
      for (const size_t i : loads) gained |= try_plan(with(best_, {i}, !best_[i]));
    }
  }

  const Variant& variant_;
  DeviceOptions options_;
  u64 most_simulations_, simulations_ = 0;
  std::vector<LoadSite> sites_;  // in the PTX's order
  std::map<Plan, std::optional<Measurement>> tried_;
  Plan best_;
  bool ran_out_ = false;
  std::string last_fault_;
};

}  // namespace

std::string with_cache_operator(std::string_view opcode, std::string_view cache_operator) {
  std::vector<std::string_view> words = words_of_opcode(opcode);
  // PTX allows an operator or an eviction priority, not both.
  std::erase_if(words, [](std::string_view word) {
    return word == "ca" || word == "cg" || word == "cs" || word == "lu" || word.starts_with("L1::") ||
           word.starts_with("L2::evict");
  });
  auto place = words.begin() + 1;
  while (place != words.end() && (*place == "weak" || *place == "global")) ++place;
  words.insert(place, cache_operator);
  return fmt::to_string(fmt::join(words, "."));
}

PerLoadResult choose_per_load(const Variant& variant, const DeviceOptions& options, u64 most_simulations) {
  return LoadSearch(variant, options, most_simulations).run();
}

std::vector<TableRow> per_load_table(const PerLoadResult& result) {
  std::vector<TableRow> rows{{"line", "load", "buffer", "requests", "choice", "the other choice"}};
  const double best = result.best.totals.cycles;
  for (const LoadChoice& load : result.loads) {
    const std::string other = !load.pinned.empty() ? "ruled out: " + load.pinned
                              : load.cycles_otherwise
                                  ? fmt::format("{:+.1f}% cycles", 100 * (*load.cycles_otherwise - best) / best)
                                  : "not tried";
    const bool is_untouched = load.pinned.starts_with("it is");
    rows.push_back({std::to_string(load.line), one_line(load.statement, 60),
                    one_line(fmt::to_string(fmt::join(load.buffers, ", ")), 40), with_commas(load.requests),
                    is_untouched  ? "as written"
                    : load.cached ? "cache (.ca)"
                                  : "bypass (.cg)",
                    other});
  }
  return rows;
}

std::string per_load_summary(const PerLoadResult& result) {
  if (result.loads.empty()) return "No global load ran, so there is nothing to choose.";
  const auto gain_over = [&](const Measurement& other) {
    return ratio(other.totals.cycles, result.best.totals.cycles);
  };
  return fmt::format(
      "Caching {} of {} is {:.2f} times as fast as caching all that may be, and {:.2f} times as fast as bypassing all. "
      "{} "
      "in {}.",
      std::ranges::count_if(result.loads, &LoadChoice::cached), counted(result.loads.size(), "load"),
      gain_over(result.all_on), gain_over(result.all_off),
      result.ran_out         ? "The search stopped at its limit (--max-simulations),"
      : result.is_exhaustive ? "Every combination was tried,"
                             : "No change to one load, or to the loads of one buffer, did better,",
      counted(result.simulations, "simulation"));
}

}  // namespace warpline::explain
