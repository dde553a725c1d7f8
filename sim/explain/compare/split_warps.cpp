#include "sim/explain/compare/split_warps.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/program.h"

namespace warpline::explain {
namespace {

double lanes_in(const Totals& totals) {
  return ratio(totals[arch::Counter::ThreadInstructions], totals[arch::Counter::WarpInstructions]);
}

// Where the loops that yield are, in the order in which they were first launched.
std::vector<std::string> yielding_loops(const Measurement& measurement) {
  std::vector<std::string> places;
  for (const LaunchResult& launch : measurement.launches) {
    for (const isa::Instruction& in : launch.program->code) {
      if (in.kind != isa::Kind::Yield) continue;
      std::string place = launch.program->describe_origin(in.origin);
      if (std::ranges::find(places, place) == places.end()) places.push_back(std::move(place));
    }
  }
  return places;
}

}  // namespace

std::optional<std::string> explain_split_warps(const Measurement& winner, const Measurement& rival) {
  constexpr double kClearly = 1.1;
  const double whole = lanes_in(winner.totals), split = lanes_in(rival.totals);
  if (whole < kClearly * split) return std::nullopt;
  const std::vector<std::string> common = yielding_loops(winner);
  for (const std::string& place : yielding_loops(rival)) {
    if (std::ranges::find(common, place) != common.end()) continue;
    return fmt::format(
        "Its warps run {:.1f} lanes at a time, against {:.1f}: the other's stay split after the loop at {}, where "
        "ptxas "
        "lets lanes go on alone because the loop's end depends on a load with a cache operator or a scope, or on an "
        "atomic. __syncwarp() after the loop joins them.",
        whole, split, one_line(place));
  }
  return std::nullopt;
}

}  // namespace warpline::explain
