// Narrow floating-point formats, which the host has no arithmetic for, and rounding in every direction.
#pragma once

#include "isa/base/types.h"

namespace warpline::isa {

enum class Rounding : u8 { NearestEven, TowardZero, Down, Up, NearestAway };

struct RealFormat {
  u32 exponent_bits;
  u32 fraction_bits;
  bool has_infinity = true;

  constexpr u32 bits() const { return 1 + exponent_bits + fraction_bits; }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr u32 sign_bit() const { return 1U << (exponent_bits + fraction_bits); }
  constexpr u32 nan() const { return sign_bit() - 1; }
  constexpr u32 infinity() const { return sign_bit() - (1U << fraction_bits); }
  constexpr u32 largest() const { return (has_infinity ? infinity() : nan()) - 1; }
  // A subnormal becomes a zero of the same sign.
  constexpr u32 flush(u32 value) const { return (value & infinity()) == 0 ? value & sign_bit() : value; }

  double decode(u32 value) const;
  // With `saturate`, a value too large for the format becomes the largest finite one.
  u32 encode(double value, Rounding rounding = Rounding::NearestEven, bool saturate = false) const;
};

// The format of one element of any real type but f64.
constexpr RealFormat format_of(Type type) {
  switch (type) {
    case Type::F16:
    case Type::F16x2: return {5, 10};
    case Type::Bf16:
    case Type::Bf16x2: return {8, 7};
    case Type::Tf32: return {8, 10};
    case Type::E4m3:
    case Type::E4m3x2: return {4, 3, false};
    case Type::E5m2:
    case Type::E5m2x2: return {5, 2};
    default: return {8, 23};
  }
}

// The same as decoding the low 16 bits, or encoding to nearest, but without a branch, so that they vectorise.
inline float single_from_brain(u32 bits) { return std::bit_cast<float>(bits << 16); }
inline float single_from_half(u32 bits) {
  const u32 magnitude = bits & 0x7FFF;
  const u32 normal = (magnitude << 13) + (112U << 23) + (all_if(magnitude >= 0x7C00) & 112U << 23);
  const u32 subnormal = std::bit_cast<u32>(static_cast<float>(static_cast<s32>(magnitude)) * 0x1p-24F);
  const u32 is_normal = all_if(magnitude >= 0x400);
  return std::bit_cast<float>((bits & 0x8000) << 16 | (normal & is_normal) | (subnormal & ~is_normal));
}

inline u32 half_from_single(float value) {
  const u32 bits = std::bit_cast<u32>(value), magnitude = bits & 0x7FFFFFFF;
  // Adding a half leaves the last bit worth as much as a subnormal's.
  const u32 subnormal = std::bit_cast<u32>(std::bit_cast<float>(magnitude) + 0.5F) - std::bit_cast<u32>(0.5F);
  const u32 normal = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  const u32 is_normal = all_if(magnitude >= 113U << 23), is_nan = all_if(magnitude > 0x7F800000);
  const u32 rounded = ((normal < 0x7C00 ? normal : 0x7C00) & is_normal) | (subnormal & ~is_normal);
  return (((bits >> 16 & 0x8000) | rounded) & ~is_nan) | (0x7FFF & is_nan);
}

inline u32 brain_from_single(float value) {
  const u32 bits = std::bit_cast<u32>(value), is_nan = all_if(value != value);
  return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16 & ~is_nan) | (0x7FFF & is_nan);
}

double round_to_integer(double value, Rounding rounding);

// These set the last bit of an inexact result, so that rounding it again to a narrower format is still exact.
double integer_rounded_to_odd(u64 magnitude);

inline double sum_rounded_to_odd(double a, double b) {
  const double sum = a + b, b_part = sum - a;
  const double error = (a - (sum - b_part)) + (b - b_part);
  const u64 bits = std::bit_cast<u64>(sum), is_inexact = (error < 0) | (error > 0);
  const u64 is_too_large = (bits ^ std::bit_cast<u64>(error)) >> 63 & is_inexact;
  return std::bit_cast<double>((bits - is_too_large) | is_inexact);
}

// To 14 bits: enough for either kind of half, and few enough for the subnormal singles that can round to one.
inline float single_rounded_to_odd(double value) {
  constexpr u64 kDropped = low_bits(39);
  const u64 bits = std::bit_cast<u64>(value);
  return static_cast<float>(std::bit_cast<double>((bits | ((bits & kDropped) + kDropped)) & ~kDropped));
}

}  // namespace warpline::isa
