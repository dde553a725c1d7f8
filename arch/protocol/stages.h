// The stages that a request passes through. Chip gives the least latency between them.
#pragma once

#include "arch/engine/routes.h"

namespace warpline::arch {

constexpr Stage kCores = 0, kDispatch = 1, kCoreNetwork = 2, kClusterCaches = 3, kRequestPorts = 4, kMemory = 5,
                kResponsePorts = 6;

}  // namespace warpline::arch
