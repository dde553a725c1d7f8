// Simulated time.
#pragma once

#include "isa/base/lanes.h"

namespace warpline::arch {

using Cycle = u64;
constexpr Cycle kNever = ~Cycle{0};

}  // namespace warpline::arch
