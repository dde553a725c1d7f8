#include "sim/workload/elements.h"

#include <fmt/format.h>

#include <cmath>

#include "isa/base/real_formats.h"

namespace warpline {

using isa::Type;

IntegerRange range_of(Type type) {
  const WideInteger half = WideInteger{1} << (bits_of(type) - 1);
  return {is_signed(type) || is_untyped(type) ? -half : 0, is_signed(type) ? half - 1 : 2 * half - 1};
}

u64 encode_real(double value, Type type) {
  if (type == Type::F64) return std::bit_cast<u64>(value);
  if (type == Type::F32) return std::bit_cast<u32>(static_cast<float>(value));
  return isa::format_of(type).encode(value);
}

u64 encode_number(const Number& number, Type type) {
  if (is_real(type)) {
    const u64 bits = encode_real(number.real, type);
    if (std::isfinite(number.real) && bits == encode_real(std::copysign(HUGE_VAL, number.real), type)) {
      throw InputError(fmt::format("{} is out of range for {}", number.real, name_of(type)));
    }
    return bits;
  }
  if (!number.integer)
    throw InputError(fmt::format("{} is not a whole number that {} can hold", number.real, name_of(type)));
  IntegerRange range = range_of(type);
  if (number.is_hexadecimal) range.most = low_bits(bits_of(type));  // a bit pattern, as in C
  if (!range.holds(*number.integer)) {
    throw InputError(
        fmt::format("{} is out of range for {} ({} to {})", *number.integer, name_of(type), range.least, range.most));
  }
  return static_cast<u64>(*number.integer) & low_bits(bits_of(type));
}

Number read_number(const Yaml& value) {
  const std::optional<Number> number = parse_number(value.text());
  if (!number) value.fail("expected a number, not " + quote(value.text()));
  return *number;
}

u64 read_element(const Yaml& value, Type type) {
  return value.blame([type, number = read_number(value)] { return encode_number(number, type); });
}

Type read_element_type(const Yaml& value) {
  static const std::vector<std::string> names{"u8",  "s8",  "u16", "s16",  "u32", "s32",
                                              "u64", "s64", "f16", "bf16", "f32", "f64"};
  return *isa::type_named(names[value.as_choice("type", names)]);
}

}  // namespace warpline
