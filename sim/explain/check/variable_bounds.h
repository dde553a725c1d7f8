// Which shared or local variable each access of a kernel is meant for, by following its address back through the PTX.
#pragma once

#include "isa/program.h"

namespace warpline::explain {

// By origin. There is none for an address that was loaded, or that may come from several variables.
std::vector<std::optional<isa::NamedVariable>> intended_variables(const isa::KernelInfo& kernel);

}  // namespace warpline::explain
