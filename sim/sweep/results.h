// A sweep's results, as a table and as a page of plots.
#pragma once

#include "sim/sweep/plan.h"

namespace warpline::sweep {

// Writes results.csv and results.html in the store, and gives each point that failed its `error`.
void write_results(const Study& study, const Store& store, std::vector<Point>& points);

}  // namespace warpline::sweep
