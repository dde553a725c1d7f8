// A sweep's results, as a table and as a page of plots.
#pragma once

#include "sim/sweep/speedups.h"

namespace warpline::sweep {

// Writes results.csv and results.html in the store, and gives each point that failed its `error`.
Speedups write_results(const Study& study, const Store& store, std::vector<Point>& points);

// Throws InputError if one of those files is an input.
void check_result_paths(const Store& store);

}  // namespace warpline::sweep
