#include "isa/base/real_formats.h"

#include <algorithm>
#include <cmath>

namespace warpline::isa {
namespace {

double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<u64>(exponent + 1023) << 52); }

}  // namespace

double RealFormat::decode(u32 value) const {
  const u32 magnitude = value & nan();
  const double sign = (value & sign_bit()) ? -1 : 1;
  if (magnitude > largest()) return has_infinity && magnitude == infinity() ? sign * HUGE_VAL : std::nan("");
  const int exponent = static_cast<int>(magnitude >> fraction_bits);
  const u32 significand = (magnitude & low_bits(fraction_bits)) | (exponent ? 1U << fraction_bits : 0);
  return sign * significand * power_of_two(std::max(exponent, 1) - bias() - static_cast<int>(fraction_bits));
}

u32 RealFormat::encode(double value, Rounding rounding, bool saturate) const {
  if (std::isnan(value)) return nan();
  const u32 sign = std::signbit(value) ? sign_bit() : 0;
  if (std::isinf(value)) return sign | (saturate ? largest() : infinity());
  const int exponent = std::max(static_cast<int>(std::bit_cast<u64>(value) >> 52 & 0x7FF) - 1023, 1 - bias());
  const double scaled = value * power_of_two(static_cast<int>(fraction_bits) - exponent);
  const auto significand = static_cast<u64>(std::fabs(round_to_integer(scaled, rounding)));
  // The significand's leading one carries into the exponent field, which also covers subnormals and rounding up.
  const u64 magnitude = (static_cast<u64>(exponent + bias() - 1) << fraction_bits) + significand;
  if (magnitude <= largest()) return sign | static_cast<u32>(magnitude);
  const bool toward_zero = rounding == Rounding::TowardZero || rounding == (sign ? Rounding::Up : Rounding::Down);
  return sign | (saturate || toward_zero ? largest() : infinity());
}

double round_to_integer(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::TowardZero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::NearestAway: return std::round(value);
    default: return std::rint(value);
  }
}

double integer_rounded_to_odd(u64 magnitude) {
  const int excess = std::max(0, static_cast<int>(std::bit_width(magnitude)) - 53);
  const u64 sticky = (magnitude & low_bits(excess)) != 0;
  return static_cast<double>(magnitude >> excess | sticky) * power_of_two(excess);
}

}  // namespace warpline::isa
