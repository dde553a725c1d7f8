// From a launch's `args` to the bytes of its kernel's parameters.
#pragma once

#include "sim/workload/workload.h"

namespace warpline {

// What each name passes: a buffer's address or a texture's handle.
using NamedArguments = std::map<std::string, u64, std::less<>>;

// Each __local argument is placed at the end of dynamic shared memory, and adds to `shared_bytes`.
std::vector<u8> pack_arguments(const LaunchSpec& launch, const isa::FunctionDefinition& kernel,
                               const NamedArguments& names, u32& shared_bytes);

}  // namespace warpline
