// Integer arithmetic.
#include <algorithm>
#include <limits>

#include "isa/ops/lanewise.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

// Twice as wide, with the same sign.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
                                std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 4, s64, s32>,
                                                   std::conditional_t<sizeof(T) == 4, u64, u32>>>;

// The unsigned type that holds a T, in which overflow wraps.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, u64, u32>;

template <class T>
Wrapping<T> high_half(T a, T b) {
  return static_cast<Wrapping<T>>(Wide<T>{a} * b >> 8 * sizeof(T));
}

s32 saturated(s64 value) { return static_cast<s32>(std::clamp<s64>(value, INT32_MIN, INT32_MAX)); }

void bind_add(Instruction& in) {
  // Addresses are added all the time, and word by word the rows need no interleaving.
  const auto add_wide = [](u32 a_low, u32 a_high, u32 b_low, u32 b_high) {
    return std::pair(a_low + b_low, a_high + b_high + (a_low + b_low < a_low));
  };
  in.execute = in.has("sat")            ? lanewise([](s32 a, s32 b) { return saturated(s64{a} + b); })
               : bits_of(in.type) == 64 ? hot(add_wide)
                                        : hot([](u32 a, u32 b) { return a + b; });
}

void bind_subtract(Instruction& in) {
  in.execute = in.has("sat") ? lanewise([](s32 a, s32 b) { return saturated(s64{a} - b); })
                             : for_width(in.type, []<class T>(T) { return hot([](T a, T b) { return a - b; }); });
}

void bind_multiply_low(Instruction& in) {
  in.execute = for_width(in.type, [&]<class T>(T) {
    return in.is("mul") ? hot([](T a, T b) { return a * b; }) : hot([](T a, T b, T c) { return a * b + c; });
  });
}

void bind_multiply_high(Instruction& in) {
  in.execute = for_integer(in.type, [&]<class T>(T) {
    if (in.is("mul")) return hot_if < sizeof(T) == 4 > ([](T a, T b) { return high_half(a, b); });
    return lanewise([](T a, T b, Wrapping<T> c) { return high_half(a, b) + c; });
  });
  if (in.has("sat")) in.execute = lanewise([](s32 a, s32 b, s32 c) { return saturated((s64{a} * b >> 32) + c); });
}

template <class T>
Semantics multiply_wide(bool adds) {
  using Sum = Wrapping<Wide<T>>;
  return adds ? hot_if < sizeof(T) == 4 > ([](T a, T b, Sum c) { return static_cast<Sum>(Wide<T>{a} * b) + c; })
              : hot_if < sizeof(T) == 4 > ([](T a, T b) { return Wide<T>{a} * b; });
}

void bind_multiply_wide(Instruction& in) {
  const bool adds = in.is("mad");
  if (bits_of(in.type) == 16) in.execute = is_signed(in.type) ? multiply_wide<s16>(adds) : multiply_wide<u16>(adds);
  if (bits_of(in.type) == 32) in.execute = is_signed(in.type) ? multiply_wide<s32>(adds) : multiply_wide<u32>(adds);
}

u32 product24(const Instruction& in, u32 a, u32 b) {
  const auto widen = [&](u32 value) { return is_signed(in.type) ? sign_extend(value, 24) : s64{value & 0xFFFFFF}; };
  return static_cast<u32>(widen(a) * widen(b) >> (in.has("hi") ? 16 : 0));
}

void bind_multiply24(Instruction& in) {
  in.execute = lanewise([](const Instruction& self, u32 a, u32 b) { return product24(self, a, b); });
}

void bind_multiply_add24(Instruction& in) {
  in.execute = lanewise([](const Instruction& self, u32 a, u32 b, s32 c) {
    const s64 sum = s64{static_cast<s32>(product24(self, a, b))} + c;
    return self.has("sat") ? saturated(sum) : static_cast<s32>(sum);
  });
}

// As on silicon, dividing by zero gives all ones, and the most negative number divided by -1 wraps.
// Of a divisor that is not 0. Vector units cannot divide integers, but doubles give those of 32 bits exactly.
template <class T>
Wrapping<T> quotient(T a, T b) {
  const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
  const T divisor = b + (b == 0) + 2 * negates;
  const Wrapping<T> whole =
      sizeof(T) == 8 ? a / divisor : static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor));
  return negates ? -whole : whole;
}

void bind_divide(Instruction& in) {
  in.execute = for_integer(in.type, []<class T>(T) {
    return hot_if < sizeof(T) == 4 > ([](T a, T b) -> T { return quotient(a, b) | -static_cast<Wrapping<T>>(b == 0); });
  });
}

void bind_remainder(Instruction& in) {
  in.execute = for_integer(in.type, []<class T>(T) {
    return hot_if < sizeof(T) ==
           4 > ([](T a, T b) -> T { return (a - quotient(a, b) * b) | -static_cast<Wrapping<T>>(b == 0); });
  });
}

template <class T>
Wrapping<T> distance(T a, T b) {
  return static_cast<Wrapping<T>>(std::max(a, b)) - static_cast<Wrapping<T>>(std::min(a, b));
}

void bind_absolute(Instruction& in) {
  in.execute = for_integer(in.type, []<class T>(T) { return lanewise([](T a) { return distance(a, T{0}); }); });
}

void bind_negate(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) { return lanewise([](T a) { return -a; }); });
}

void bind_sum_of_differences(Instruction& in) {
  in.execute = for_integer(
      in.type, []<class T>(T) { return lanewise([](T a, T b, Wrapping<T> c) { return distance(a, b) + c; }); });
}

void bind_extreme(Instruction& in) {
  in.execute = for_integer(in.type, [&]<class T>(T) {
    return in.is("min") ? hot_if < sizeof(T) == 4 > ([](T a, T b) { return a < b ? a : b; })
                        : hot_if < sizeof(T) == 4 > ([](T a, T b) { return a < b ? b : a; });
  });
  if (!in.has("relu")) return;
  in.execute = lanewise([](const Instruction& self, s32 a, s32 b) {
    return std::max(0, self.is("min") ? std::min(a, b) : std::max(a, b));
  });
}

// dp4a multiplies bytes by bytes, and dp2a halves by two of the bytes.
template <class A, class B>
Semantics dot_product(const Instruction& in) {
  using Half = std::conditional_t<std::is_signed_v<A>, s16, u16>;
  if (in.is("dp2a")) {
    return lanewise([](const Instruction& self, u32 a, u32 b, u32 c) {
      if (self.has("hi")) b >>= 16;
      return c + static_cast<Half>(a) * static_cast<B>(b) + static_cast<Half>(a >> 16) * static_cast<B>(b >> 8);
    });
  }
  return lanewise([](u32 a, u32 b, u32 c) {
    for (u32 shift = 0; shift < 32; shift += 8) c += static_cast<A>(a >> shift) * static_cast<B>(b >> shift);
    return c;
  });
}

void bind_dot_product(Instruction& in) {
  if (is_signed(in.type)) {
    in.execute = is_signed(in.source_type) ? dot_product<s8, s8>(in) : dot_product<s8, u8>(in);
  } else {
    in.execute = is_signed(in.source_type) ? dot_product<u8, s8>(in) : dot_product<u8, u8>(in);
  }
}

template <class T>
std::pair<T, bool> add_with_carry(T a, T b, bool carry) {
  const T partial = a + b, sum = partial + carry;
  return {sum, (partial < a) | (sum < partial)};
}

// As in hardware, a subtraction adds the complement, so its carry means that nothing was borrowed.
void bind_carry(Instruction& in) {
  in.execute = for_width(in.type, [&]<class T>(T) {
    if (in.name.starts_with("add")) return lanewise([](T a, T b, bool carry) { return add_with_carry(a, b, carry); });
    if (in.name.starts_with("sub")) return lanewise([](T a, T b, bool carry) { return add_with_carry(a, ~b, carry); });
    if (in.has("lo")) return lanewise([](T a, T b, T c, bool carry) { return add_with_carry(a * b, c, carry); });
    return lanewise([](const Instruction& self, T a, T b, T c, bool carry) {
      using Signed = std::make_signed_t<T>;
      return add_with_carry(is_signed(self.type) ? high_half<Signed>(a, b) : high_half(a, b), c, carry);
    });
  });
}

// The forms that set no carry: of 16 bits, or saturating.
void bind_last_carry(Instruction& in) {
  const auto total = [](const Instruction& self, u32 a, u32 b, u32 c, bool carry) {
    const auto value = [&](u32 bits) -> s64 {
      return is_signed(self.type) ? sign_extend(bits, bits_of(self.type)) : bits & low_bits(bits_of(self.type));
    };
    s64 sum = value(a) + value(self.is("subc") ? ~b : b) + carry;
    if (self.is("madc")) sum = (value(a) * value(b) >> (self.has("hi") ? bits_of(self.type) : 0)) + value(c) + carry;
    return self.has("sat") ? saturated(sum) : static_cast<s32>(sum);
  };
  using Total = decltype(total);
  in.execute = in.is("madc") ? lanewise(total) : lanewise([](const Instruction& self, u32 a, u32 b, bool carry) {
    return Total{}(self, a, b, 0, carry);
  });
}

void read_carry(Statement& s) {
  const bool multiplies = s.in.name.starts_with("mad");
  s.expect_arguments(3 + multiplies, 3 + multiplies);
  s.read_operands(multiplies ? "T = T T T" : "T = T T");
  s.in.src.push_back(s.in.name.ends_with('c') ? s.body.carry() : s.in.is("sub") ? Operand::always() : Operand::never());
  if (s.in.has("cc")) s.in.dst.push_back(s.body.carry());
  s.emit(s.in);
}

constexpr auto kIntegerForms = std::to_array<Form>({
    {"add <u16 u32 u64 s16 s32 s64>", "T = T T", Unit::Integer, bind_add},
    {"add sat <s32>", "T = T T", Unit::Integer, bind_add},
    {"sub <u16 u32 u64 s16 s32 s64>", "T = T T", Unit::Integer, bind_subtract},
    {"sub sat <s32>", "T = T T", Unit::Integer, bind_subtract},
    {"mul lo <u16 u32 u64 s16 s32 s64>", "T = T T", Unit::Multiply, bind_multiply_low},
    {"mul hi <u16 u32 u64 s16 s32 s64>", "T = T T", Unit::Multiply, bind_multiply_high},
    {"mul wide <u16 u32 s16 s32>", "W = T T", Unit::Multiply, bind_multiply_wide},
    {"mad lo <u16 u32 u64 s16 s32 s64>", "T = T T T", Unit::Multiply, bind_multiply_low},
    {"mad hi <u16 u32 u64 s16 s32 s64>", "T = T T T", Unit::Multiply, bind_multiply_high},
    {"mad hi sat <s32>", "T = T T T", Unit::Multiply, bind_multiply_high},
    {"mad wide <u16 u32 s16 s32>", "W = T T W", Unit::Multiply, bind_multiply_wide},
    {"mul24 (lo hi) <u32 s32>", "T = T T", Unit::Multiply, bind_multiply24},
    {"mad24 (lo hi) <u32 s32>", "T = T T T", Unit::Multiply, bind_multiply_add24},
    {"mad24 hi sat <s32>", "T = T T T", Unit::Multiply, bind_multiply_add24},
    {"div <u16 u32 u64 s16 s32 s64>", "T = T T", Unit::Multiply, bind_divide},
    {"rem <u16 u32 u64 s16 s32 s64>", "T = T T", Unit::Multiply, bind_remainder},
    {"abs <s16 s32 s64>", "T = T", Unit::Integer, bind_absolute},
    {"neg <s16 s32 s64>", "T = T", Unit::Integer, bind_negate},
    {"min <u16 u32 u64 s16 s32 s64>", "T = T T", Unit::Integer, bind_extreme},
    {"min relu <s32>", "T = T T", Unit::Integer, bind_extreme},
    {"max <u16 u32 u64 s16 s32 s64>", "T = T T", Unit::Integer, bind_extreme},
    {"max relu <s32>", "T = T T", Unit::Integer, bind_extreme},
    {"sad <u16 u32 u64 s16 s32 s64>", "T = T T T", Unit::Integer, bind_sum_of_differences},
    {"dp4a <u32 s32> <u32 s32>", "b32 = T S b32", Unit::Multiply, bind_dot_product},
    {"dp2a (lo hi) <u32 s32> <u32 s32>", "b32 = T S b32", Unit::Multiply, bind_dot_product},
    {"add cc <u32 u64 s32 s64>", "", Unit::Integer, bind_carry, read_carry},
    {"addc [cc] <u32 u64 s32 s64>", "", Unit::Integer, bind_carry, read_carry},
    {"sub cc <u32 u64 s32 s64>", "", Unit::Integer, bind_carry, read_carry},
    {"subc [cc] <u32 u64 s32 s64>", "", Unit::Integer, bind_carry, read_carry},
    {"mad (lo hi) cc <u32 u64 s32 s64>", "", Unit::Multiply, bind_carry, read_carry},
    {"madc (lo hi) [cc] <u32 u64 s32 s64>", "", Unit::Multiply, bind_carry, read_carry},
    {"addc <u16 s16>", "", Unit::Integer, bind_last_carry, read_carry},
    {"addc sat <s32>", "", Unit::Integer, bind_last_carry, read_carry},
    {"subc <u16 s16>", "", Unit::Integer, bind_last_carry, read_carry},
    {"subc sat <s32>", "", Unit::Integer, bind_last_carry, read_carry},
    {"madc (lo hi) <u16 s16>", "", Unit::Multiply, bind_last_carry, read_carry},
    {"madc hi sat <s32>", "", Unit::Multiply, bind_last_carry, read_carry},
});

}  // namespace

Family integer_family() { return {"Integer arithmetic", kIntegerForms}; }

}  // namespace warpline::isa
