#include "sim/workload/generators.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "isa/base/vectorized.h"
#include "isa/base/workers.h"
#include "sim/io/interrupt.h"
#include "sim/workload/elements.h"

namespace warpline {

using isa::Type;

namespace {

// Calls `rule(i)` in order of i, and stores what it gives as a Word.
template <class Word, class Element>
void store_words(u8* data, u64 first, u64 end, Element& rule) {
  Element element = std::move(rule);  // so that the stores cannot reach it
  for (u64 i = first; i < end; ++i) {
    const auto word = static_cast<Word>(element(i));
    std::memcpy(data + i * sizeof(Word), &word, sizeof(Word));
  }
}

// Most of the time goes to the host's clearing of fresh pages, so each thread takes whole huge ones.
template <class Word, class Element>
void generate_words(std::span<u8> bytes, Workers& workers, const Element& rule) {
  constexpr u64 kPageWords = (2 << 20) / sizeof(Word);
  const u64 count = bytes.size() / sizeof(Word);
  auto* store = store_words<Word, Element>;
  if constexpr (sizeof(Word) == 4) store = Vectorized<store_words<Word, Element>>::best();
  workers.share(0, divide_up(count, kPageWords), [&](u32, u64 first_page, u64 end_page) {
    for (u64 page = first_page; page < end_page; ++page) {
      throw_if_interrupted();
      Element element = rule;
      store(bytes.data(), page * kPageWords, std::min(count, (page + 1) * kPageWords), element);
    }
  });
}

// Vector units convert only 32-bit integers.
double fraction_of(u64 bits) {
  const auto high = static_cast<s32>(bits >> 37), low = static_cast<s32>(bits >> 11 & low_bits(26));
  return (high * 0x1p26 + low) * 0x1p-53;
}

template <class Element>
Initialiser generate_bits(Type type, const Element& element) {
  return [=](std::span<u8> bytes, Workers& workers) {
    switch (bytes_of(type)) {
      case 1: return generate_words<u8>(bytes, workers, element);
      case 2: return generate_words<u16>(bytes, workers, element);
      case 4: return generate_words<u32>(bytes, workers, element);
      default: return generate_words<u64>(bytes, workers, element);
    }
  };
}

template <class Element>
Initialiser generate_reals(Type type, const Element& element) {
  return [=](std::span<u8> bytes, Workers& workers) {
    if (type == Type::F32) return generate_words<float>(bytes, workers, element);
    if (type == Type::F64) return generate_words<double>(bytes, workers, element);
    generate_words<u16>(bytes, workers, [type, next = element](u64 i) mutable {
      return encode_real(static_cast<double>(next(i)), type);
    });
  };
}

Number whole_number(WideInteger value) { return {.real = static_cast<double>(value), .integer = value}; }

Number number_or(const Yaml& rule, std::string_view key, int otherwise) {
  const Yaml* value = rule.find(key);
  if (!value) return whole_number(otherwise);
  const Number number = read_number(*value);
  if (!std::isfinite(number.real)) value->fail("expected a finite number");
  return number;
}

void check_reached(const Yaml& rule, const Number& extreme, Type type) {
  try {
    encode_number(extreme, type);
  } catch (const InputError& error) {
    rule.fail(fmt::format("the elements do not fit their type: {}", error.what()));
  }
}

Initialiser whole_iota(const Yaml& rule, Type type, u64 count, WideInteger start, WideInteger step,
                       WideInteger modulus) {
  const WideInteger last = start + step * (count - 1);
  if (!modulus || (std::min(start, last) >= 0 && std::max(start, last) < modulus)) {
    for (const WideInteger extreme : {start, last}) check_reached(rule, whole_number(extreme), type);
    if (is_real(type)) return generate_reals(type, [=](u64 i) { return static_cast<double>(start + step * i); });
    return generate_bits(
        type, [first = static_cast<u64>(start), by = static_cast<u64>(step)](u64 i) { return first + by * i; });
  }
  const auto reduce = [=](WideInteger value) { return static_cast<u64>((value % modulus + modulus) % modulus); };
  // Adding as it goes saves a division for each element.
  const u64 by = reduce(step), room = modulus - 1 - by;
  const auto next = [=, value = u64{0}, is_started = false](u64 i) mutable {
    if (!std::exchange(is_started, true)) value = reduce(start + step * i);
    return std::exchange(value, value > room ? value - room - 1 : value + by);
  };
  const u64 stride = std::gcd(reduce(step), static_cast<u64>(modulus));
  check_reached(rule, whole_number(stride ? modulus - stride + reduce(start) % stride : reduce(start)), type);
  return is_real(type) ? generate_reals(type, next) : generate_bits(type, next);
}

}  // namespace

Initialiser read_fill(const Yaml& value, Type type) {
  return generate_bits(type, [bits = read_element(value, type)](u64) { return bits; });
}

Initialiser read_values(const Yaml& list, Type type) {
  const auto elements = std::make_shared<std::vector<u64>>();
  for (const Yaml& value : list.items()) elements->push_back(read_element(value, type));
  return generate_bits(type, [elements](u64 i) { return (*elements)[i]; });
}

Initialiser read_iota(const Yaml& rule, Type type, u64 count) {
  rule.allow_keys({"start", "step", "mod"});
  const Number start = number_or(rule, "start", 0), step = number_or(rule, "step", 1),
               modulus = number_or(rule, "mod", 0);
  if (rule.find("mod") && modulus.real <= 0) rule.require("mod").fail("mod must be above zero");
  const auto is_word = [](const Number& number) { return number.integer && std::abs(number.real) <= 0x1p64; };
  if (is_word(start) && is_word(step) && is_word(modulus)) {
    return whole_iota(rule, type, count, *start.integer, *step.integer, *modulus.integer);
  }
  if (!is_real(type))
    rule.fail(fmt::format("for {}, start, step and mod must be whole numbers of up to 64 bits", name_of(type)));
  const auto element = [=](u64 i) {
    const double value = start.real + static_cast<double>(i) * step.real;
    if (modulus.real == 0) return value;
    const double rest = std::fmod(value, modulus.real);
    return rest < 0 ? rest + modulus.real : rest;
  };
  for (const double extreme : {element(0), element(count - 1), modulus.real})
    check_reached(rule, {.real = extreme}, type);
  return generate_reals(type, element);
}

Initialiser read_random(const Yaml& rule, Type type) {
  rule.allow_keys({"seed", "min", "max"});
  const u64 seed = rule.find("seed") ? read_element(rule.require("seed"), Type::B64) : 0;
  const Yaml &low = rule.require("min"), &high = rule.require("max");
  const Number least = number_or(rule, "min", 0), most = number_or(rule, "max", 0);
  for (const Yaml* end : {&low, &high}) {
    Number number = read_number(*end);
    number.is_hexadecimal = false;  // the ends of a range are values, not bit patterns
    end->blame([&] { encode_number(number, type); });
  }
  if (is_real(type) ? least.real > most.real : least.integer > most.integer) high.fail("max is below min");
  if (is_real(type)) {
    return generate_reals(type, [seed, first = least.real, span = most.real - least.real](u64 i) {
      return first + fraction_of(split_mix(seed, i)) * span;
    });
  }
  const auto first = static_cast<u64>(*least.integer), span = static_cast<u64>(*most.integer - *least.integer + 1);
  if ((span & (span - 1)) == 0)
    return generate_bits(type, [=](u64 i) { return first + (split_mix(seed, i) & (span - 1)); });
  return generate_bits(type, [=](u64 i) { return first + split_mix(seed, i) % span; });
}

}  // namespace warpline
