// The 32 lanes of a warp: masks over them, and rows that hold one word for each.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace warpline {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

constexpr u32 kWarpLanes = 32;
using LaneMask = u32;
constexpr LaneMask kAllLanes = ~0U;

// One 32-bit register of a warp. A 64-bit value takes two rows.
struct alignas(64) Row : std::array<u32, kWarpLanes> {};

// Lane loops test masks against this table: unlike a shift by the lane number, it vectorises on every host.
inline constexpr Row kLaneBit = [] {
  Row bits{};
  for (u32 lane = 0; lane < kWarpLanes; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

// `for (u32 lane : Bits(mask))` visits the set bits, lowest first.
template <class Mask>
class Bits {
 public:
  explicit constexpr Bits(Mask mask) : mask_(mask) {}
  constexpr Bits begin() const { return *this; }
  constexpr Bits end() const { return Bits(0); }
  constexpr u32 operator*() const { return std::countr_zero(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator!=(const Bits& other) const { return mask_ != other.mask_; }

 private:
  Mask mask_;
};

constexpr u32 all_if(bool condition) { return -static_cast<u32>(condition); }
constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr u64 join_words(u32 low, u32 high) { return u64{high} << 32 | low; }
constexpr u64 divide_up(u64 value, u64 divisor) { return (value + divisor - 1) / divisor; }
constexpr u64 round_up(u64 value, u64 unit) { return divide_up(value, unit) * unit; }

constexpr s64 sign_extend(u64 value, u32 bits) { return static_cast<s64>(value << (64 - bits)) >> (64 - bits); }

// Output number `index` of SplitMix64 started at `seed`.
constexpr u64 split_mix(u64 seed, u64 index = 0) {
  u64 z = seed + (index + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

// Those of `lanes` whose value no lower one of them has.
inline LaneMask first_of_each(const Row& values, LaneMask lanes) {
  std::array<u8, 256> table{};  // by a hash of the value: one more than the lane that has it
  for (const u32 lane : Bits(lanes)) {
    u8 place = values[lane] * 0x9E3779B9 >> 24;
    while (table[place] && values[table[place] - 1] != values[lane]) ++place;
    lanes ^= u32{table[place] != 0} << lane;
    table[place] = lane + 1;
  }
  return lanes;
}

// As memcpy, but in the widest vectors that the caller is built for.
inline void copy_row(void* __restrict to, const void* __restrict from) {
  for (size_t byte = 0; byte < sizeof(Row); byte += 4)
    std::memcpy(static_cast<u8*>(to) + byte, static_cast<const u8*>(from) + byte, 4);
}

// Copies the chosen lanes of `from` into `to`. The two must be different rows.
inline void merge(Row& __restrict to, const Row& __restrict from, LaneMask lanes) {
  if (lanes == kAllLanes) {
    for (u32 lane = 0; lane < kWarpLanes; ++lane) to[lane] = from[lane];
    return;
  }
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    const u32 take = all_if((lanes & kLaneBit[lane]) != 0);
    to[lane] = (from[lane] & take) | (to[lane] & ~take);
  }
}

}  // namespace warpline
