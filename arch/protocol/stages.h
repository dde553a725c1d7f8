// The stages that a request passes through. Chip gives the least latency between them.
#pragma once

#include "arch/engine/routes.h"

namespace warpline::arch {

constexpr Stage kCores = 0, kDispatch = 1, kClusterCaches = 2, kRequestPorts = 3, kMemory = 4, kResponsePorts = 5;

}  // namespace warpline::arch
