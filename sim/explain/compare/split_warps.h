// Tells when a variant loses because a loop leaves its warps split.
#pragma once

#include <optional>

#include "sim/explain/compare/comparison.h"

namespace warpline::explain {

// A sentence, if `rival` runs with clearly fewer lanes active and has a yielding loop that `winner` lacks.
std::optional<std::string> explain_split_warps(const Measurement& winner, const Measurement& rival);

}  // namespace warpline::explain
