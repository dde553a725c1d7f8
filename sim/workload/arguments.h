// From a launch's `args` to the bytes of its kernel's parameters.
#pragma once

#include "sim/device.h"
#include "sim/workload/fields.h"
#include "sim/workload/workload.h"

namespace warpline {

// Each __local argument is placed at the end of dynamic shared memory, and adds to `shared_bytes`.
std::vector<u8> pack_arguments(const LaunchSpec& launch, const KernelHandle& kernel, const NamedArguments& names,
                               u32& shared_bytes);

}  // namespace warpline
