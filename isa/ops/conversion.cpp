// cvt. Every conversion has a general form; those that programs are full of also have a quick one.
#include <algorithm>

#include "isa/ops/reals.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

using AnyInteger = __int128_t;

AnyInteger integer_value(Type type, u64 bits) {
  return is_signed(type) ? AnyInteger{sign_extend(bits, bits_of(type))} : AnyInteger{bits & low_bits(bits_of(type))};
}

AnyInteger clamped_to(Type type, AnyInteger value) {
  const AnyInteger most = low_bits(bits_of(type) - is_signed(type));
  return std::clamp<AnyInteger>(value, is_signed(type) ? -most - 1 : 0, most);
}

// .ftz concerns only single precision. On silicon it does not flush what becomes an f16.
double real_value(const Instruction& in, u64 bits) {
  if (in.source_type == Type::F64) return std::bit_cast<double>(bits);
  const float single = std::bit_cast<float>(static_cast<u32>(bits));
  if (in.source_type == Type::F32) return in.type == Type::F16 ? single : flushed(in, single);
  return format_of(in.source_type).decode(bits);
}

u64 real_bits(const Instruction& in, double value) {
  if (in.has("sat")) value = clamped_to_unit(value);
  if (in.has("relu") && value <= 0) value = 0;
  if (in.type == Type::F64) return std::bit_cast<u64>(value);
  const RealFormat format = format_of(in.type);
  const u32 bits = format.encode(value, rounding_of(in), in.has("satfinite"));
  if (in.type == Type::Tf32) return bits << 13;
  return in.type == Type::F32 && in.has("ftz") ? format.flush(bits) : bits;
}

u64 integer_to_integer(const Instruction& in, u64 bits) {
  const AnyInteger value = integer_value(in.source_type, bits);
  return in.has("sat") ? clamped_to(in.type, value) : integer_value(in.type, value);
}

u64 integer_to_real(const Instruction& in, u64 bits) {
  const AnyInteger value = integer_value(in.source_type, bits);
  if (in.type == Type::F64) return real_bits(in, static_cast<double>(static_cast<long double>(value)));
  return real_bits(in, value < 0 ? -integer_rounded_to_odd(-value) : integer_rounded_to_odd(value));
}

u64 real_to_integer(const Instruction& in, u64 bits) {
  const double value = round_to_integer(real_value(in, bits), rounding_of(in));
  if (!std::isnan(value)) return clamped_to(in.type, static_cast<AnyInteger>(std::clamp(value, -0x1p64, 0x1p64)));
  const bool involves_64_bits = in.source_type == Type::F64 || bits_of(in.type) == 64;
  return involves_64_bits ? integer_value(in.type, u64{1} << (bits_of(in.type) - 1)) : 0;
}

bool rounds_to_integer(const Instruction& in) {
  return in.has("rni") || in.has("rzi") || in.has("rmi") || in.has("rpi");
}

u64 real_to_real(const Instruction& in, u64 bits) {
  const double value = real_value(in, bits);
  return real_bits(in, rounds_to_integer(in) ? round_to_integer(value, rounding_of(in)) : value);
}

// Two single-precision sources come as one 64-bit value, in which the upper element is first.
u64 pair_to_pair(const Instruction& in, u64 bits) {
  const u32 from = format_of(in.source_type).bits(), to = format_of(in.type).bits();
  if (from == 32) bits = std::rotl(bits, 32);
  return real_to_real(in, bits & low_bits(from)) | real_to_real(in, bits >> from & low_bits(from)) << to;
}

template <u64 (*kConvert)(const Instruction&, u64)>
void convert(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Row &low = warp.row(in.src[0]), &high = warp.row(in.src.back());
  for (const u32 lane : Bits(lanes)) {
    const u64 result = kConvert(in, join_words(low[lane], high[lane]));
    warp.row(in.dst.back())[lane] = result >> 32;
    warp.row(in.dst[0])[lane] = result;
  }
}

void bind_integers(Instruction& in) {
  in.execute = convert<integer_to_integer>;
  if (in.has("sat") || bits_of(in.source_type) == 64) return;
  if (bits_of(in.type) == 64) {
    if (in.source_type == Type::U32) in.execute = hot([](u32 a) { return u64{a}; });
    if (in.source_type == Type::S32) in.execute = hot([](s32 a) { return s64{a}; });
    return;
  }
  in.execute = hot([](const Instruction& self, u32 a) {
    const auto extend = [](Type type, u32 value) {
      const u32 kept = low_bits(bits_of(type)), sign = (kept ^ kept >> 1) & all_if(is_signed(type));
      return ((value & kept) ^ sign) - sign;
    };
    return extend(self.type, extend(self.source_type, a));
  });
}

void bind_from_integer(Instruction& in) {
  in.execute = convert<integer_to_real>;
  if (in.type == Type::F64) honour_rounding(in);
  if (!in.has("rn") || in.has("sat")) return;
  if (in.type == Type::F32) {
    in.execute = bits_of(in.source_type) == 8 ? in.execute : for_integer(in.source_type, []<class T>(T) {
      return hot_if < sizeof(T) == 4 > ([](T a) { return static_cast<float>(a); });
    });
  }
  if (in.type == Type::F64 && in.source_type == Type::S32) in.execute = lanewise([](s32 a) -> double { return a; });
  if (in.type == Type::F64 && in.source_type == Type::U32) in.execute = lanewise([](u32 a) -> double { return a; });
}

s32 truncated(float value) {
  const bool fits = std::fabs(value) < 0x1p31F;
  const u32 limit = (all_if(value >= 0x1p31F) >> 1) | (all_if(value <= -0x1p31F) & kSignBit);
  return static_cast<s32>(std::bit_cast<float>(std::bit_cast<u32>(value) & all_if(fits))) | limit;
}

void bind_to_integer(Instruction& in) {
  in.execute = convert<real_to_integer>;
  if (in.source_type != Type::F32) return;
  if (in.type == Type::U32 && in.has("rzi")) {
    in.execute = lanewise([](float a) { return a >= 0x1p32F ? ~0U : a > 0 ? static_cast<u32>(a) : 0; });
  }
  if (in.type != Type::S32) return;
  if (in.has("rmi") && !in.has("ftz")) in.execute = hot([](float a) { return truncated(std::floor(a)); });
  if (in.has("rzi")) in.execute = hot([](float a) { return truncated(a); });
  if (in.has("rni")) in.execute = hot([](float a) { return truncated(std::rint(a)); });
}

void bind_reals(Instruction& in) {
  in.execute = is_pair(in.type) ? convert<pair_to_pair> : convert<real_to_real>;
  const auto is = [&](Type to, Type from, size_t modifiers) {
    return in.type == to && in.source_type == from && in.modifiers.count() == modifiers;
  };
  if (is(Type::F64, Type::F32, 0)) in.execute = hot([](float a) -> double { return a; });
  if (is(Type::F32, Type::F16, 0)) in.execute = hot([](u32 a) { return canonical(single_from_half(a)); });
  if (is(Type::F32, Type::Bf16, 0)) in.execute = lanewise([](u32 a) { return single_from_brain(a); });
  if (in.has("rn")) {
    if (is(Type::F16, Type::F32, 1)) in.execute = hot([](float a) { return half_from_single(a); });
    if (is(Type::Bf16, Type::F32, 1)) in.execute = lanewise([](float a) { return brain_from_single(a); });
    if (is(Type::F16x2, Type::F32, 1)) {
      in.execute = hot([](float a, float b) { return half_from_single(a) << 16 | half_from_single(b); });
    }
    if (is(Type::Bf16x2, Type::F32, 1)) {
      in.execute = lanewise([](float a, float b) { return brain_from_single(a) << 16 | brain_from_single(b); });
    }
  }
  if (is(Type::F32, Type::F64, 1) && in.has("rn")) in.execute = hot([](double a) { return static_cast<float>(a); });
  if (!is(Type::F32, Type::F32, 1)) return;
  if (in.has("sat")) in.execute = hot([](float a) { return clamped_to_unit(a); });
  if (in.has("rni")) in.execute = hot([](float a) { return canonical(std::rint(a)); });
  if (in.has("rzi")) in.execute = hot([](float a) { return canonical(std::trunc(a)); });
  if (in.has("rmi")) in.execute = hot([](float a) { return canonical(std::floor(a)); });
}

void read_conversion(Statement& s) {
  Instruction& in = s.in;
  const bool joins_two = is_pair(in.type) && !is_pair(in.source_type);
  s.expect_arguments(2 + joins_two, 2 + joins_two);
  in.dst = s.destination(s.arguments[0], in.type, true);
  in.src = s.source(s.arguments[1], in.source_type, true);
  if (joins_two) append(in.src, s.source(s.arguments[2], in.source_type, true));
  const bool only_copies = is_integer(in.type) && is_integer(in.source_type) && !in.has("sat") &&
                           bits_of(in.type) <= bits_of(in.source_type);
  // Only a register wider than the type sees the bits above it.
  if (only_copies && bits_of(in.type) >= std::min(32U, bits_of(s.arguments[0].reg.type))) return s.move(in.dst, in.src);
  s.emit(in);
}

// Saturates two integers and packs them, below what the third source holds.
void bind_pack(Instruction& in) {
  in.execute = [](const Instruction& self, Warp& warp, LaneMask lanes) {
    const u32 bits = bits_of(self.type);
    for (const u32 lane : Bits(lanes)) {
      u64 packed = warp.row(self.src.back())[lane];
      for (const Operand source : {self.src[0], self.src[1]}) {
        packed = packed << bits | (clamped_to(self.type, static_cast<s32>(warp.row(source)[lane])) & low_bits(bits));
      }
      warp.row(self.dst[0])[lane] = packed;
    }
  };
}

constexpr Unit kSlow = Unit::Transcendental;

constexpr auto kConversionForms = std::to_array<Form>({
    {"cvt [sat] <u8 u16 u32 u64 s8 s16 s32 s64> <u8 u16 u32 u64 s8 s16 s32 s64>",
     "",
     Unit::Integer,
     bind_integers,
     read_conversion,
     {.extends = true}},
    {"cvt (rn rz rm rp) [ftz] [sat] <f16 bf16 f32 f64> <u8 u16 u32 u64 s8 s16 s32 s64>", "", kSlow, bind_from_integer,
     read_conversion},
    {"cvt (rni rzi rmi rpi) [ftz] [sat] <u8 u16 u32 u64 s8 s16 s32 s64> <f16 bf16 f32 f64>",
     "",
     kSlow,
     bind_to_integer,
     read_conversion,
     {.extends = true}},
    {"cvt [ftz] [sat] <f32> <f32>", "", Unit::Single, bind_reals, read_conversion},
    {"cvt [ftz] [sat] <f32> <f16 bf16>", "", Unit::Half, bind_reals, read_conversion},
    {"cvt (rn rz) [ftz] [relu] [satfinite] <f16 bf16> <f32>", "", Unit::Integer, bind_reals, read_conversion},
    {"cvt [rn rz rm rp rni rzi rmi rpi] [ftz] [sat] <f16 bf16 f32 f64> <f16 bf16 f32 f64>", "", kSlow, bind_reals,
     read_conversion},
    {"cvt (rn rz) [relu] [satfinite] <f16x2 bf16x2> <f32>", "", Unit::Integer, bind_reals, read_conversion},
    {"cvt (rn rz rna) [relu] [satfinite] <tf32> <f32>", "T = S", Unit::Integer, bind_reals},
    {"cvt rn satfinite [relu] <e4m3x2 e5m2x2> <f32>", "", kSlow, bind_reals, read_conversion},
    {"cvt rn satfinite [relu] <e4m3x2 e5m2x2> <f16x2>", "", kSlow, bind_reals, read_conversion},
    {"cvt rn [relu] <f16x2> <e4m3x2 e5m2x2>", "", kSlow, bind_reals, read_conversion},
    {"cvt.pack sat <u16 s16> <s32>", "b32 = S S", Unit::Integer, bind_pack},
    {"cvt.pack sat <u2 s2 u4 s4 u8 s8> <s32> <b32>", "b32 = S S b32", Unit::Integer, bind_pack},
});

}  // namespace

Family conversion_family() { return {"Conversion", kConversionForms}; }

}  // namespace warpline::isa
