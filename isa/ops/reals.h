// What the floating-point operations have in common.
#pragma once

#include <cmath>

#include "isa/base/real_formats.h"
#include "isa/ops/lanewise.h"

namespace warpline::isa {

// Every NaN that single-precision hardware produces is the same one.
inline float canonical(float value) {
  const u32 is_nan = all_if(value != value);
  return std::bit_cast<float>((std::bit_cast<u32>(value) & ~is_nan) | is_nan >> 1);
}
inline double canonical(double value) { return value; }

// With .ftz, a subnormal becomes a zero of the same sign.
inline float flushed(const Instruction& in, float value) {
  const u32 bits = std::bit_cast<u32>(value);
  return std::bit_cast<float>(bits & ~((all_if((bits & 0x7F800000) == 0) & all_if(in.has("ftz"))) >> 1));
}
inline double flushed(const Instruction& in, double value) {
  return in.has("ftz") && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0, value) : value;
}

// .sat clamps to [0, 1], and turns NaN into 0.
template <class T>
T clamped_to_unit(T value) {
  const T positive = value > 0 ? value : 0;
  return positive < 1 ? positive : 1;
}

// A number beats a NaN, and -0 is less than +0.
template <class T>
T extreme(bool is_min, T a, T b) {
  using Word = std::conditional_t<sizeof(T) == 8, u64, u32>;
  const Word x = std::bit_cast<Word>(a), y = std::bit_cast<Word>(b);
  const T tie = std::bit_cast<T>(is_min ? x | y : x & y);
  const T better = ((is_min ? a < b : a > b) | std::isnan(b)) ? a : b;
  return a == b ? tie : better;
}

// The same with the modifiers .NaN and .xorsign.abs.
template <class T>
T extreme(const Instruction& in, T a, T b) {
  if (in.has("NaN") && std::isunordered(a, b)) return a + b;
  if (!in.has("xorsign")) return extreme(in.is("min"), a, b);
  return std::copysign(extreme(in.is("min"), std::fabs(a), std::fabs(b)),
                       std::signbit(a) != std::signbit(b) ? T{-1} : T{1});
}

inline Rounding rounding_of(const Instruction& in) {
  if (in.has("rz") || in.has("rzi")) return Rounding::TowardZero;
  if (in.has("rm") || in.has("rmi")) return Rounding::Down;
  if (in.has("rp") || in.has("rpi")) return Rounding::Up;
  return in.has("rna") ? Rounding::NearestAway : Rounding::NearestEven;
}

// Makes `in.execute` run in the host's rounding mode for .rz, .rm or .rp.
void honour_rounding(Instruction& in);

}  // namespace warpline::isa
