#include "sim/io/number.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "isa/base/errors.h"

namespace warpline {

std::optional<Number> parse_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || text[0] == '_') return std::nullopt;
  std::string digits = lower_case(text);
  std::erase(digits, '_');
  if (digits == ".inf" || digits == ".nan") digits.erase(0, 1);

  Number number;
  number.is_hexadecimal = digits.starts_with("0x");
  number.has_point = digits.find('.') != std::string::npos;
  const int base = number.is_hexadecimal ? 16 : digits.starts_with("0o") ? 8 : digits.starts_with("0b") ? 2 : 10;
  const char* first = digits.data() + (base == 10 ? 0 : 2);
  const char* last = digits.data() + digits.size();
  const auto took_all = [&](std::from_chars_result result) { return result.ec == std::errc() && result.ptr == last; };
  if (*first == '-') return std::nullopt;

  if (u64 magnitude = 0; took_all(std::from_chars(first, last, magnitude, base))) {
    number.real = static_cast<double>(magnitude);
    number.integer = magnitude;
  } else {
    if (base != 10 && base != 16) return std::nullopt;
    const auto format = base == 16 ? std::chars_format::hex : std::chars_format::general;
    if (!took_all(std::from_chars(first, last, number.real, format))) return std::nullopt;
    if (number.real < 0x1p100 && number.real == std::floor(number.real))
      number.integer = static_cast<WideInteger>(number.real);
  }
  if (negative) {
    number.real = -number.real;
    if (number.integer) number.integer = -*number.integer;
  }
  return number;
}

u64 parse_count(std::string_view text, u64 least, u64 most) {
  const std::optional<Number> number = parse_number(text);
  if (!number || !number->integer) throw InputError("expected a whole number, not " + quote(text));
  if (*number->integer < least) throw InputError(fmt::format("{} is out of range: the least is {}", text, least));
  if (*number->integer > most) throw InputError(fmt::format("{} is out of range: the most is {}", text, most));
  return static_cast<u64>(*number->integer);
}

std::string with_commas(u64 value) { return fmt::format("{}", fmt::group_digits(value)); }

std::string in_binary_units(double bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:g} {}", std::round(bytes * 10) / 10, kUnits[unit]);
}

}  // namespace warpline
