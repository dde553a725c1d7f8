// From a launch's `args` to the bytes of its kernel's parameters.
#pragma once

#include "sim/device.h"
#include "sim/workload/fields.h"
#include "sim/workload/workload.h"

namespace warpline {

using NamedMaps = std::map<std::string, isa::TensorMap, std::less<>>;

// Each __local argument is placed at the end of dynamic shared memory, and adds to `shared_bytes`.
std::vector<u8> pack_arguments(const LaunchSpec& launch, const KernelHandle& kernel, const NamedArguments& names,
                               const NamedMaps& maps, u32& shared_bytes);

}  // namespace warpline
