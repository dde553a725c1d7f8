// Finds, by simulating them, which global loads should go through the L1 and which should bypass it.
#pragma once

#include "sim/explain/compare/load_sites.h"

namespace warpline::explain {

struct PerLoadOptions {
  u64 most_simulations = 64;
  bool accepts_races = false;  // a load may be cached though it then reads stale data
};

struct LoadChoice : LoadSite {
  bool cached = false;
  bool races = false;                   // cached, it reads stale data, or could
  std::string pinned;                   // why it must not be cached, if so
  std::optional<u64> cycles_otherwise;  // with only this choice reversed, if that was simulated
};

struct PerLoadResult {
  std::vector<LoadChoice> loads;  // those that ran
  // The best is never slower than the code as written. Its workload has the PTX with the chosen operators.
  Measurement as_written, all_on, all_off, best;
  u64 simulations = 0;
  bool is_exhaustive = false, ran_out = false;
};

PerLoadResult choose_per_load(const Variant& variant, const DeviceOptions& options, PerLoadOptions search);

// "__ldcg(&x)" or "ld.global.cg.f32"; empty if the load stays as it is.
std::string what_to_write(const LoadChoice& load);
// A heading, and then a row for each load.
std::vector<TableRow> per_load_table(const PerLoadResult& result);
constexpr std::string_view kPerLoadAlignment = "<><<><";
// The gain, and how far the search went.
std::string per_load_summary(const PerLoadResult& result);

}  // namespace warpline::explain
