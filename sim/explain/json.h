// Profiles, findings and comparisons, as --json writes them.
#pragma once

#include "sim/explain/check/findings.h"
#include "sim/explain/compare/per_load.h"
#include "sim/explain/compare/trials.h"
#include "sim/explain/profile/profiler.h"
#include "sim/statistics.h"

namespace warpline::explain {

// Adds "profile" and "findings" for those that are given.
void add_to_statistics(Json& statistics, const Profiler* profiler, const arch::GpuConfig& config,
                       const Findings* findings);

std::string comparison_json_text(const std::vector<Measurement>& measurements, const Verdict& verdict,
                                 const PerLoadResult* per_load);

void add_to_statistics(Json& statistics, const std::vector<Trial>& trials);

}  // namespace warpline::explain
