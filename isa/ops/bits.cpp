// Logic, shifts and bit fields.
#include <algorithm>
#include <functional>

#include "isa/ops/lanewise.h"
#include "isa/ops/make.h"
#include "isa/ops/statement.h"

namespace warpline::isa {
namespace {

template <class Operation>
void bind_logic(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) { return hot([](T a, T b) -> T { return Operation{}(a, b); }); });
  if (in.type != Type::Pred) return;
  in.execute = [](const Instruction& self, Warp& warp, LaneMask lanes) {
    warp.set_predicate(self.dst[0], Operation{}(warp.predicate(self.src[0]), warp.predicate(self.src[1])), lanes);
  };
}

void bind_not(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) { return lanewise([](T a) { return ~a; }); });
  if (in.type != Type::Pred) return;
  in.execute = [](const Instruction& self, Warp& warp, LaneMask lanes) {
    warp.set_predicate(self.dst[0], ~warp.predicate(self.src[0]), lanes);
  };
}

void bind_logical_not(Instruction& in) {
  in.execute = for_integer(in.type, []<class T>(T) { return lanewise([](T a) -> T { return a == 0; }); });
}

void bind_lookup(Instruction& in) {
  in.execute = hot([](const Instruction& self, u32 a, u32 b, u32 c) {
    const auto entry = [&](u32 index) { return -(static_cast<u32>(self.immediate) >> index & 1); };
    const auto choose = [](u32 by, u32 zero, u32 one) { return (by & one) | (~by & zero); };
    return choose(a, choose(b, choose(c, entry(0), entry(1)), choose(c, entry(2), entry(3))),
                  choose(b, choose(c, entry(4), entry(5)), choose(c, entry(6), entry(7))));
  });
}

// With .and or .or, a second result is `d != 0` combined with a last source.
void read_lookup(Statement& s) {
  const bool tests = s.in.has("and") || s.in.has("or");
  s.expect_arguments(5 + tests, 5 + tests);
  s.read_operands(tests ? "T|pred = T T T" : "T = T T T");
  if (s.in.dst.size() != 1U + tests) s.fail(s.arguments[0], "expected a register and a predicate, such as %r1|%p1");
  Instruction lookup = make("lop3.b32", {s.in.dst[0]}, s.in.src);
  lookup.immediate = static_cast<u8>(s.number(s.arguments[4], ~u64{0}));
  s.emit(std::move(lookup));
  if (!tests) return;
  s.emit(s.in.has("or") ? "setp.ne.or.u32" : "setp.ne.and.u32", {s.in.dst[1]},
         {s.in.dst[0], s.literal(0), s.source(s.arguments[5], Type::Pred)[0]});
}

void bind_shift_left(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) {
    constexpr u32 kBits = 8 * sizeof(T);
    return hot([](T a, u32 count) { return a << (count % kBits) & -static_cast<T>(count < kBits); });
  });
}

void bind_shift_right(Instruction& in) {
  in.execute = for_integer(in.type, []<class T>(T) {
    return hot_if<sizeof(T) >= 4>([](T a, u32 count) -> T {
      constexpr u32 kLast = 8 * sizeof(T) - 1;
      return a >> (count < kLast ? count : kLast) & -static_cast<T>(std::is_signed_v<T> || count <= kLast);
    });
  });
}

void bind_funnel_shift(Instruction& in) {
  in.execute = hot([](const Instruction& self, u32 low, u32 high, u32 count) {
    const u32 wrapped = count & (self.has("wrap") ? 31 : ~0U), clamped = wrapped < 32 ? wrapped : 32;
    const u32 left = all_if(self.has("l"));
    return static_cast<u32>(join_words(low, high) >> (((32 - clamped) & left) | (clamped & ~left)));
  });
}

void bind_population(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) { return hot([](T a) -> u32 { return std::popcount(a); }); });
}

void bind_leading_zeros(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) { return lanewise([](T a) -> u32 { return std::countl_zero(a); }); });
}

void bind_find(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) {
    return lanewise([](const Instruction& self, T a) -> u32 {
      if (is_signed(self.type) && a >> (8 * sizeof(T) - 1)) a = ~a;
      return self.has("shiftamt") && a ? std::countl_zero(a) : std::bit_width(a) - 1;
    });
  });
}

void bind_reverse(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) {
    return lanewise([](T a) {
      T mask = ~T{0};
      for (u32 width = 4 * sizeof(T); width > 0; width /= 2) {
        mask ^= mask << width;
        a = (a >> width & mask) | (a << width & ~mask);
      }
      return a;
    });
  });
}

// Only the low byte of a position or a length counts.
void bind_extract(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) {
    return lanewise([](const Instruction& self, T a, u8 position, u8 length) -> T {
      constexpr u32 kBits = 8 * sizeof(T);
      const u32 inside = position < kBits ? std::min<u32>(length, kBits - position) : 0;
      const bool is_negative =
          is_signed(self.type) && length && (a >> (std::min<u32>(position + length, kBits) - 1) & 1);
      return (a >> position % kBits & low_bits(inside)) | (is_negative ? ~low_bits(inside) : 0);
    });
  });
}

void bind_insert(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) {
    return lanewise([](T field, T base, u8 position, u8 length) -> T {
      if (position >= 8 * sizeof(T)) return base;
      const u64 mask = low_bits(length) << position;
      return (field << position & mask) | (base & ~mask);
    });
  });
}

// A mode is a list of four selectors, chosen among by the low bits of the third operand.
u32 selector_for(const Instruction& in, u32 c) {
  const auto pick = [&](u64 selectors) { return static_cast<u32>(selectors >> c % 4 * 16); };
  if (in.has("f4e")) return pick(0x6543'5432'4321'3210);
  if (in.has("b4e")) return pick(0x0123'7012'6701'5670);
  if (in.has("rc8")) return pick(0x3333'2222'1111'0000);
  if (in.has("ecl")) return pick(0x3333'3222'3211'3210);
  if (in.has("ecr")) return pick(0x3210'2210'1110'0000);
  return in.has("rc16") ? pick(0x3232'1010'3232'1010) : c;
}

u32 permute(u32 a, u32 b, u32 selector) {
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i, selector >>= 4) {
    const u32 byte = (selector & 4 ? b : a) >> selector % 4 * 8 & 0xFF;
    result |= (selector & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return result;
}

void bind_permute(Instruction& in) {
  in.execute =
      in.modifiers.none()
          ? hot([](u32 a, u32 b, u32 c) { return permute(a, b, c); })
          : lanewise([](const Instruction& self, u32 a, u32 b, u32 c) { return permute(a, b, selector_for(self, c)); });
}

u32 limited(const Instruction& in, u32 count) { return in.has("wrap") ? count % 32 : std::min(count, 32U); }

void bind_mask(Instruction& in) {
  in.execute = lanewise([](const Instruction& self, u32 position, u32 length) {
    return static_cast<u32>(low_bits(limited(self, length)) << limited(self, position));
  });
}

void bind_extend(Instruction& in) {
  in.execute = lanewise([](const Instruction& self, u32 a, u32 length) -> u32 {
    const u32 bits = limited(self, length);
    return is_signed(self.type) && bits ? sign_extend(a, bits) : a & low_bits(bits);
  });
}

void bind_nth_set_bit(Instruction& in) {
  in.execute = lanewise([](u32 mask, u32 base, s32 offset) {
    if (offset == 0) return base < 32 && (mask >> base & 1) ? base : ~0U;
    const s32 step = offset > 0 ? 1 : -1;
    for (u32 position = base; position < 32; position += step) {
      if (!(mask >> position & 1)) continue;
      offset -= step;
      if (offset == 0) return position;
    }
    return ~0U;
  });
}

constexpr auto kBitForms = std::to_array<Form>({
    {"and <pred b16 b32 b64>", "T = T T", Unit::Integer, bind_logic<std::bit_and<>>},
    {"or <pred b16 b32 b64>", "T = T T", Unit::Integer, bind_logic<std::bit_or<>>},
    {"xor <pred b16 b32 b64>", "T = T T", Unit::Integer, bind_logic<std::bit_xor<>>},
    {"not <pred b16 b32 b64>", "T = T", Unit::Integer, bind_not},
    {"cnot <b16 b32 b64>", "T = T", Unit::Integer, bind_logical_not},
    {"lop3 [and or] <b32>", "", Unit::Integer, bind_lookup, read_lookup},
    {"shl <b16 b32 b64>", "T = T u32", Unit::Integer, bind_shift_left},
    {"shr <b16 b32 b64 u16 u32 u64 s16 s32 s64>", "T = T u32", Unit::Integer, bind_shift_right},
    {"shf (l r) (clamp wrap) <b32>", "T = T T u32", Unit::Integer, bind_funnel_shift},
    {"popc <b32 b64>", "u32 = T", Unit::Transcendental, bind_population},
    {"clz <b32 b64>", "u32 = T", Unit::Transcendental, bind_leading_zeros},
    {"bfind [shiftamt] <u32 u64 s32 s64>", "u32 = T", Unit::Transcendental, bind_find},
    {"brev <b32 b64>", "T = T", Unit::Transcendental, bind_reverse},
    {"bfe <u32 u64 s32 s64>", "T = T u32 u32", Unit::Integer, bind_extract},
    {"bfi <b32 b64>", "T = T T u32 u32", Unit::Integer, bind_insert},
    {"prmt [f4e b4e rc8 ecl ecr rc16] <b32>", "T = T T T", Unit::Integer, bind_permute},
    {"bmsk (clamp wrap) <b32>", "T = u32 u32", Unit::Integer, bind_mask},
    {"szext (clamp wrap) <u32 s32>", "T = T u32", Unit::Integer, bind_extend},
    {"fns <b32>", "T = T u32 s32", Unit::Transcendental, bind_nth_set_bit},
});

}  // namespace

Family bit_family() { return {"Logic, shifts and bit fields", kBitForms}; }

}  // namespace warpline::isa
