// A number as users write it: 42, -7, 0xFF, 1_000_000, 2.5, 1e-3, .inf.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/base/lanes.h"

namespace warpline {

// Holds every u64 and every s64.
__extension__ using WideInteger = __int128;

struct Number {
  double real = 0;
  std::optional<WideInteger> integer;  // if the value is whole, however it was written
  bool has_point = false;
  bool is_hexadecimal = false;
};

std::optional<Number> parse_number(std::string_view text);

// Throws InputError unless `text` is a whole number in the range.
u64 parse_count(std::string_view text, u64 least = 0, u64 most = ~u64{0});

// "12,345"
std::string with_commas(u64 value);
// "1.5 MiB"
std::string in_binary_units(double bytes);

}  // namespace warpline
