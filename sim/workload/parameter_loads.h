// PTX declares a vector or a structure as so many bytes. Only the kernel's loads tell what they hold.
#pragma once

#include "isa/ptx/module.h"

namespace warpline {

struct ParameterLoad {
  u64 offset;
  isa::Type type;

  u64 end() const { return offset + bytes_of(type); }
  auto operator<=>(const ParameterLoad&) const = default;
};

// One for each element of each `ld.param` that names the parameter, in order of offset.
std::vector<ParameterLoad> loads_of(const isa::Variable& parameter, const isa::FunctionDefinition& kernel,
                                    const isa::Module& module);

}  // namespace warpline
