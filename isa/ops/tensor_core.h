// The arithmetic of Hopper's tensor cores, on one warp's 16 rows and eight columns at a time. It is all inline, so that
// it is built for each vector instruction set with its caller.
#pragma once

#include <algorithm>

#include "isa/ops/reals.h"

namespace warpline::isa {

constexpr u32 kRows = 16, kColumns = 8, kMostDepth = 256;
// Sums are unrolled by this much, which divides every K.
constexpr u32 kStep = 8;

template <class T>
struct alignas(64) Column : std::array<T, kRows> {};

// Elements as numbers, which a float holds exactly.
template <u32 kCount>
struct Factors {
  alignas(64) std::array<float, kCount> values;
  alignas(64) std::array<s32, kCount> exponents;
  bool is_extreme = false;  // a product could overflow or underflow a float, or is not finite
};
using MatrixA = Factors<kMostDepth * kRows>;  // by k, then by row
using Tile = Factors<kMostDepth * kColumns>;  // eight rows of A or columns of B

constexpr s32 kExponentOfZero = -1000;

// A subnormal has its format's least exponent.
inline s32 exponent_of(float value, s32 least) {
  const u32 magnitude = std::bit_cast<u32>(value) << 1;
  return magnitude ? std::max(static_cast<s32>(magnitude >> 24) - 127, least) : kExponentOfZero;
}

inline float single_from_e4m3(u32 bits) {
  const u32 is_nan = all_if((bits & 0x7F) == 0x7F);
  return single_from_half((bits & 0x80) << 8 | (bits & 0x7F) << 7 | is_nan >> 17) * 256;
}

inline void decode_tile(Type type, const u8* __restrict bytes, u32 count, Tile& __restrict tile) {
  const auto each = [&]<class Word>(Word, auto value_of) {
    for (size_t i = 0; i < count; ++i) {
      Word word;
      std::memcpy(&word, bytes + i * sizeof word, sizeof word);
      tile.values[i] = value_of(word);
    }
  };
  switch (type) {
    case Type::F16: each(u16{}, [](u32 bits) { return single_from_half(bits); }); break;
    case Type::Bf16: each(u16{}, [](u32 bits) { return single_from_brain(bits); }); break;
    case Type::Tf32: each(u32{}, [](u32 bits) { return std::bit_cast<float>(bits >> 13 << 13); }); break;
    case Type::E4m3: each(u8{}, [](u32 bits) { return single_from_e4m3(bits); }); break;
    case Type::E5m2: each(u8{}, [](u32 bits) { return single_from_half(bits << 8); }); break;
    case Type::S8: each(s8{}, [](s32 value) { return static_cast<float>(value); }); break;
    case Type::U8: each(u8{}, [](s32 value) { return static_cast<float>(value); }); break;
    default:
      for (u32 i = 0; i < count; ++i) tile.values[i] = static_cast<float>(bytes[i / 8] >> i % 8 & 1);
  }
  constexpr s32 kTame = 40;
  const s32 least = 1 - format_of(type).bias();
  u32 extremes = 0;
  for (size_t i = 0; i < count; ++i) {
    const s32 exponent = tile.exponents[i] = exponent_of(tile.values[i], least);
    extremes |= (exponent > kTame) | ((exponent < -kTame) & (exponent != kExponentOfZero));
  }
  tile.is_extreme = extremes;
}

// One column of B, within its tile.
struct Line {
  const float* values;
  const s32* exponents;
  size_t stride;
};

struct Arithmetic {
  u32 depth;
  Type sum_type;
  s32 kept_bits;  // below the largest exponent
};

template <class Real>
Real power_of_two(s32 exponent) {
  if constexpr (sizeof(Real) == 4) {
    return std::bit_cast<float>((exponent + 127) << 23);
  } else {
    return std::bit_cast<double>(s64{exponent + 1023} << 52);
  }
}

// Towards zero, to `bits` of fraction.
inline float cut_to_single(double value, s32 bits) {
  const u64 all = std::bit_cast<u64>(value);
  const s64 below_normal = std::max<s64>(1023 - 126 - static_cast<s64>(all << 1 >> 53), 0);
  const s64 dropped = 52 - bits + below_normal, shift = dropped > 52 ? 63 : dropped;
  return static_cast<float>(std::bit_cast<double>(all >> shift << shift));
}

// Folds `step(row's value, index into A, index into B)` over k, for every row.
template <class T, class Step>
void fold(u32 depth, size_t stride, Column<T>& __restrict column, Step step) {
  for (size_t first = 0; first < depth; first += kStep) {
#pragma GCC unroll 1
    for (size_t row = 0; row < kRows; ++row) {
      T value = column[row];
#pragma GCC unroll 8
      for (size_t k = 0; k < kStep; ++k) value = step(value, row, (first + k) * kRows + row, (first + k) * stride);
      column[row] = value;
    }
  }
}

// The products are exact. They and the accumulator are cut towards zero, `kept_bits` below the largest exponent among
// them, and added. A product's exponent is the sum of its factors', even if its significand is 2 or more.
template <class Real>
void add_real_products(const Arithmetic& how, const MatrixA& a, Line b, Column<float>& __restrict sums) {
  constexpr s32 kLeastTop = -133, kLeastForFloats = -100;
  const s32 least = 1 - format_of(how.sum_type).bias(), kept = how.kept_bits;
  Column<s32> top, whole{};
  for (u32 row = 0; row < kRows; ++row) top[row] = std::max(exponent_of(sums[row], least), kLeastTop);
  fold(how.depth, b.stride, top,
       [&](s32 most, size_t, size_t i, size_t j) { return std::max(most, a.exponents[i] + b.exponents[j]); });

  constexpr bool kIsExtreme = sizeof(Real) == 8;
  Column<Real> scale;
  for (u32 row = 0; row < kRows; ++row) {
    scale[row] = power_of_two<Real>(kept - (kIsExtreme ? top[row] : std::max(top[row], kLeastForFloats)));
  }
  const auto finite_part = [](auto value) { return std::fabs(value) < 0x1p31 ? value : 0; };
  const auto product = [&](size_t i, size_t j) { return static_cast<Real>(a.values[i]) * b.values[j]; };
  fold(how.depth, b.stride, whole, [&](s32 sum, size_t row, size_t i, size_t j) {
    const Real scaled = product(i, j) * scale[row];
    return sum + static_cast<s32>(kIsExtreme ? finite_part(scaled) : scaled);
  });

  // Infinities and NaNs come out as in ordinary arithmetic.
  Column<Real> plain;
  for (u32 row = 0; row < kRows; ++row) plain[row] = sums[row];
  if constexpr (kIsExtreme) {
    fold(how.depth, b.stride, plain, [&](Real sum, size_t, size_t i, size_t j) { return sum + product(i, j); });
  }
  Column<double> exact;
  for (u32 row = 0; row < kRows; ++row) {
    const auto before = static_cast<s32>(finite_part(sums[row] * power_of_two<double>(kept - top[row])));
    exact[row] = (static_cast<double>(whole[row]) + before) * power_of_two<double>(top[row] - kept);
  }
  if (how.sum_type == Type::F16) {
    for (u32 row = 0; row < kRows; ++row) sums[row] = single_rounded_to_odd(exact[row]);
  } else {
    for (u32 row = 0; row < kRows; ++row) sums[row] = cut_to_single(exact[row], std::min(kept, 23));
  }
  for (u32 row = 0; row < kRows; ++row) {
    const float special = canonical(static_cast<float>(plain[row]));
    sums[row] = std::fabs(plain[row]) <= std::numeric_limits<Real>::max() ? sums[row] : special;
  }
}

inline void add_integer_products(u32 depth, bool saturates, const MatrixA& a, Line b, Column<s32>& __restrict sums) {
  Column<float> products{};
  fold(depth, b.stride, products,
       [&](float sum, size_t, size_t i, size_t j) { return sum + a.values[i] * b.values[j]; });
  for (u32 row = 0; row < kRows; ++row) {
    const s64 sum = s64{sums[row]} + static_cast<s32>(products[row]);
    sums[row] = static_cast<s32>(saturates ? std::clamp<s64>(sum, INT32_MIN, INT32_MAX) : sum);
  }
}

}  // namespace warpline::isa
