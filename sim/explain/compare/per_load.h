// Finds, by simulating them, which global loads should go through the L1 and which around it.
#pragma once

#include "sim/explain/compare/comparison.h"

namespace warpline::explain {

struct LoadChoice {
  u32 line = 0;
  std::string statement;  // as it was written
  std::vector<std::string> buffers;
  u64 requests = 0;
  bool cached = false;
  std::string pinned;                   // why it must not be cached, if so
  std::optional<u64> cycles_otherwise;  // with only this choice reversed, if that was simulated and was safe
};

struct PerLoadResult {
  std::vector<LoadChoice> loads;      // those that ran
  Measurement all_on, all_off, best;  // the best one's workload has the PTX with the chosen qualifiers
  u64 simulations = 0;
  bool is_exhaustive = false, ran_out = false;
};

PerLoadResult choose_per_load(const Variant& variant, const DeviceOptions& options, u64 most_simulations);

std::vector<TableRow> per_load_table(const PerLoadResult& result);
// The gain over all on and all off, and how far the search went.
std::string per_load_summary(const PerLoadResult& result);

// The opcode of a load with `cache_operator` in place of any that it had: ld.global.nc.f32 becomes ld.global.cg.nc.f32.
std::string with_cache_operator(std::string_view opcode, std::string_view cache_operator);

}  // namespace warpline::explain
