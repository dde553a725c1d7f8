// Initial values that follow from a rule.
#pragma once

#include "sim/workload/buffer.h"

namespace warpline {

// Each checks, now, that all `count` elements will be within `type`'s range.
Initialiser read_fill(const Yaml& value, isa::Type type);
Initialiser read_values(const Yaml& list, isa::Type type);
Initialiser read_iota(const Yaml& rule, isa::Type type, u64 count);
Initialiser read_random(const Yaml& rule, isa::Type type);

}  // namespace warpline
