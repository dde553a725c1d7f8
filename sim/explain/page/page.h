// The page that --html writes: everything in one file, under 5 MB.
#pragma once

#include "sim/explain/check/findings.h"
#include "sim/explain/compare/per_load.h"
#include "sim/explain/compare/trials.h"
#include "sim/explain/page/timeline.h"
#include "sim/explain/profile/profiler.h"

namespace warpline::explain {

// What is null is left off the page.
struct Page {
  struct Run {
    std::string name;  // of its variant
    GpuDescription gpu;
    const Profiler* profiler;
    const Timeline* timeline;
  };

  std::string title;
  std::string failure;  // why the run did not end, if it did not
  std::vector<Run> runs;
  const Findings* findings = nullptr;
  const std::vector<Measurement>* measurements = nullptr;  // with a verdict
  const Verdict* verdict = nullptr;
  const PerLoadResult* per_load = nullptr;
  const std::vector<Trial>* trials = nullptr;
};

std::string page_html(const Page& page);

}  // namespace warpline::explain
