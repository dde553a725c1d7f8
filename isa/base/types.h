// PTX's data types and state spaces.
#pragma once

#include <optional>
#include <string_view>

#include "isa/base/lanes.h"

namespace warpline::isa {

// clang-format off
enum class Type : u8 {
  None, Pred, B8, B16, B32, B64, B128, U2, U4, U8, U16, U32, U64, S2, S4, S8, S16, S32, S64, U16x2, S16x2, B1,
  F16, F16x2, Bf16, Bf16x2, Tf32, F32, F64, E4m3, E5m2, E4m3x2, E5m2x2,
};

struct TypeInfo {
  std::string_view name;
  u32 bits;
};

inline constexpr auto kTypes = std::to_array<TypeInfo>({
    {"", 0}, {"pred", 1}, {"b8", 8}, {"b16", 16}, {"b32", 32}, {"b64", 64}, {"b128", 128},
    {"u2", 2}, {"u4", 4}, {"u8", 8}, {"u16", 16}, {"u32", 32}, {"u64", 64},
    {"s2", 2}, {"s4", 4}, {"s8", 8}, {"s16", 16}, {"s32", 32}, {"s64", 64}, {"u16x2", 32}, {"s16x2", 32},
    {"b1", 1}, {"f16", 16}, {"f16x2", 32}, {"bf16", 16},
    {"bf16x2", 32}, {"tf32", 32}, {"f32", 32}, {"f64", 64}, {"e4m3", 8}, {"e5m2", 8},
    {"e4m3x2", 16}, {"e5m2x2", 16},
});
// clang-format on

constexpr std::string_view name_of(Type type) { return kTypes[static_cast<size_t>(type)].name; }
constexpr u32 bits_of(Type type) { return kTypes[static_cast<size_t>(type)].bits; }
constexpr u32 bytes_of(Type type) { return bits_of(type) / 8; }
constexpr u32 words_of(Type type) { return bits_of(type) > 32 ? bits_of(type) / 32 : 1; }
constexpr bool is_signed(Type type) { return type >= Type::S2 && type <= Type::S64; }
constexpr bool is_integer(Type type) { return type >= Type::B8 && type <= Type::S64; }
constexpr bool is_untyped(Type type) { return type >= Type::B8 && type <= Type::B128; }
constexpr bool is_real(Type type) { return type >= Type::F16; }
constexpr bool is_half(Type type) { return type >= Type::F16 && type <= Type::Bf16x2; }
constexpr bool is_pair(Type type) { return type == Type::F16x2 || type == Type::Bf16x2 || type >= Type::E4m3x2; }

constexpr std::optional<Type> type_named(std::string_view name) {
  for (size_t i = 1; i < kTypes.size(); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

// Kernel parameters lie in the constant space, and those of device functions in the local space.
enum class Space : u8 { Global, Shared, Local, Constant, Generic };

constexpr std::string_view name_of(Space space) {
  constexpr std::array<std::string_view, 5> kNames{"global", "shared", "local", "constant", "generic"};
  return kNames[static_cast<size_t>(space)];
}

// The upper word of a generic address that points into `space`; the lower word is the address within the space.
constexpr u32 window_of(Space space) { return 0x7F00 + static_cast<u32>(space); }

constexpr u32 kConstantBankBytes = 64 << 10;
constexpr u32 kParameterBase = kConstantBankBytes;
constexpr u32 kMaxParameterBytes = 32 << 10;

struct Dim3 {
  u32 x = 1, y = 1, z = 1;

  constexpr u64 volume() const { return u64{x} * y * z; }
  constexpr u32 operator[](u32 axis) const { return std::array{x, y, z}[axis]; }
  constexpr bool operator==(const Dim3&) const = default;
  // The coordinates of element `index`, counting along x first.
  constexpr Dim3 at(u64 index) const {
    return {static_cast<u32>(index % x), static_cast<u32>(index / x % y), static_cast<u32>(index / x / y)};
  }
};

}  // namespace warpline::isa
