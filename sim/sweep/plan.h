// A study's points.
#pragma once

#include "sim/sweep/store.h"

namespace warpline::sweep {

struct Point {
  std::vector<std::string> labels;  // one for each of `dimensions_of`
  std::string key;                  // in the store; empty if the point could not be planned
  std::string error;                // why not, or why its run left no result
  bool is_pending = false;          // it has yet to run
};

// Every combination, the last axis varying fastest. Each is added to the store.
std::vector<Point> plan(const Study& study, Store& store);

}  // namespace warpline::sweep
