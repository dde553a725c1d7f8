// Numbers as elements of a buffer, or as a kernel's arguments.
#pragma once

#include "isa/base/types.h"
#include "sim/io/number.h"
#include "sim/io/yaml.h"

namespace warpline {

struct IntegerRange {
  WideInteger least, most;

  bool holds(WideInteger value) const { return value >= least && value <= most; }
};

// An untyped word takes both signed and unsigned values.
IntegerRange range_of(isa::Type type);

// Rounded to nearest.
u64 encode_real(double value, isa::Type type);

// The bits of `number` in `type`. Throws InputError if it has no such value.
u64 encode_number(const Number& number, isa::Type type);

Number read_number(const Yaml& value);
u64 read_element(const Yaml& value, isa::Type type);
isa::Type read_element_type(const Yaml& value);

}  // namespace warpline
