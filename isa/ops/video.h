// What the scalar and the SIMD video instructions have in common.
#pragma once

#include <algorithm>

#include "isa/exec/warp.h"
#include "isa/ops/comparison.h"
#include "isa/ops/statement.h"

namespace warpline::isa {

using PartFunction = s64 (*)(const Instruction&, s64, s64);

inline s64 part_sum(const Instruction&, s64 a, s64 b) { return a + b; }
inline s64 part_difference(const Instruction&, s64 a, s64 b) { return a - b; }
inline s64 part_distance(const Instruction&, s64 a, s64 b) { return std::abs(a - b); }
inline s64 part_average(const Instruction&, s64 a, s64 b) { return (a + b + (a + b >= 0)) >> 1; }
inline s64 part_minimum(const Instruction&, s64 a, s64 b) { return std::min(a, b); }
inline s64 part_maximum(const Instruction&, s64 a, s64 b) { return std::max(a, b); }
inline s64 part_comparison(const Instruction& in, s64 a, s64 b) { return (outcome(a, b) & outcomes_of(in)) != 0; }

struct VideoSigns {
  bool result, a, b;
};

// A comparison names no type for its result, which is unsigned.
inline VideoSigns signs_of(const Instruction& in) {
  if (in.name.starts_with("vset")) return {false, is_signed(in.type), is_signed(in.source_type)};
  return {is_signed(in.type), is_signed(in.source_type), is_signed(later_type(in, 2))};
}

inline s64 extended(u64 value, u32 bits, bool has_sign) {
  return has_sign ? sign_extend(value, bits) : static_cast<s64>(value & low_bits(bits));
}

template <class Wide>
Wide clamped_to_bits(Wide value, u32 bits, bool has_sign) {
  const auto most = static_cast<Wide>(low_bits(bits - has_sign));
  return std::clamp<Wide>(value, has_sign ? -most - 1 : 0, most);
}

// An operand without its selector.
inline Argument bare(Argument argument) {
  if (argument.kind == Argument::Kind::Register) argument.selector = {};
  return argument;
}

[[noreturn]] inline void fail_selector(const Statement& s, const Argument& argument) {
  s.fail(argument, std::string(s.in.name) + " takes no selector ." + std::string(argument.selector) + " here");
}

}  // namespace warpline::isa
