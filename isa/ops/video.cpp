// The scalar video instructions: arithmetic on a byte, a half or the whole of each source, without overflow.
#include "isa/ops/video.h"

#include "isa/ops/lanewise.h"

namespace warpline::isa {
namespace {

u32 shift_count(const Instruction& in, s64 count) { return in.has("wrap") ? count % 32 : std::min<s64>(count, 32); }

// The hardware's intermediate result has 34 bits.
s64 shifted_left(const Instruction& in, s64 a, s64 b) {
  return sign_extend(static_cast<u64>(a) << shift_count(in, b), 34);
}
s64 shifted_right(const Instruction& in, s64 a, s64 b) { return a >> shift_count(in, b); }

// d = a b c bits: the sources have been extended to a word, and the result saturates to `bits`.
template <PartFunction kFunction>
void bind_video(Instruction& in) {
  in.execute = lanewise([](const Instruction& self, u32 a, u32 b, u32 c, u32 bits) -> u32 {
    const VideoSigns signs = signs_of(self);
    s64 value = kFunction(self, extended(a, 32, signs.a), extended(b, 32, signs.b));
    if (self.has("sat")) value = clamped_to_bits(value, std::clamp(bits, 8U, 32U), signs.result);
    const s64 other = extended(c, 32, signs.result);
    if (self.has("add")) return value + other;
    if (self.has("min")) return std::min(value, other);
    return self.has("max") ? std::max(value, other) : value;
  });
}

constexpr u32 kNegatesProduct = 1, kNegatesAddend = 2;

// d = a b c negations. The sources and the negations decide the result's sign, whatever its type.
void bind_video_multiply_add(Instruction& in) {
  in.execute = lanewise([](const Instruction& self, u32 a, u32 b, u32 c, u32 negations) -> u32 {
    const VideoSigns signs = signs_of(self);
    const bool has_sign = signs.a || signs.b || negations;
    __int128_t value = __int128_t{extended(a, 32, signs.a)} * extended(b, 32, signs.b);
    const s64 addend = extended(c, 32, has_sign);
    if (negations & kNegatesProduct) value = -value;
    value += (negations & kNegatesAddend ? -addend : addend) + self.has("po");
    value >>= self.has("shr7") ? 7 : self.has("shr15") ? 15 : 0;
    return self.has("sat") ? clamped_to_bits(value, 32, has_sign) : value;
  });
}

struct Field {
  u32 position = 0, bits = 32;
};

Field field_of(const Statement& s, const Argument& argument) {
  const std::string_view selector = argument.selector;
  if (selector.empty()) return {};
  const u32 bits = selector[0] == 'b' ? 8 : 16, number = selector.back() - '0';
  if (selector.size() != 2 || (selector[0] != 'b' && selector[0] != 'h') || number >= 32 / bits)
    fail_selector(s, argument);
  return {number * bits, bits};
}

Operand select_field(Statement& s, const Argument& argument, bool has_sign) {
  const Operand word = s.source(bare(argument), Type::B32)[0];
  const Field field = field_of(s, argument);
  if (field.bits == 32) return word;
  return s.compute(has_sign ? "bfe.s32" : "bfe.u32", {word, s.literal(field.position), s.literal(field.bits)});
}

Operands select_sources(Statement& s) {
  const VideoSigns signs = signs_of(s.in);
  return {select_field(s, s.arguments[1], signs.a), select_field(s, s.arguments[2], signs.b),
          s.arguments.size() > 3 ? s.word(3) : s.literal(0)};
}

void read_video(Statement& s) {
  s.expect_arguments(3, 4);
  const Field field = field_of(s, s.arguments[0]);
  const bool merges = field.bits < 32, combines = s.in.has("add") || s.in.has("min") || s.in.has("max");
  if (merges && combines) fail_selector(s, s.arguments[0]);
  if (merges || combines) s.expect_arguments(4, 4);
  const Operands result = s.destination(bare(s.arguments[0]), Type::B32);
  s.in.src = select_sources(s);
  s.in.src.push_back(s.literal(field.bits));
  s.in.dst = merges ? Operands{s.temporary()} : result;
  s.emit(s.in);
  if (merges) s.emit("bfi.b32", result, {s.in.dst[0], s.in.src[2], s.literal(field.position), s.literal(field.bits)});
}

void read_video_multiply_add(Statement& s) {
  s.expect_arguments(4, 4);
  const auto take_minus = [&](size_t index) { return std::exchange(s.arguments[index].has_minus, false); };
  const bool negates_product = take_minus(1) != take_minus(2), negates_addend = take_minus(3);
  if (negates_product + negates_addend + s.in.has("po") > 1) {
    s.fail("vmad can negate the product, negate the last source or add one, but do only one of these");
  }
  s.read_operands("b32 =");
  s.in.src = select_sources(s);
  s.in.src.push_back(s.literal(negates_product * kNegatesProduct + negates_addend * kNegatesAddend));
  s.emit(s.in);
}

constexpr auto kVideoForms = std::to_array<Form>({
    {"vadd [sat] [add min max] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_video<part_sum>, read_video},
    {"vsub [sat] [add min max] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_video<part_difference>,
     read_video},
    {"vabsdiff [sat] [add min max] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_video<part_distance>,
     read_video},
    {"vmin [sat] [add min max] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_video<part_minimum>, read_video},
    {"vmax [sat] [add min max] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_video<part_maximum>, read_video},
    {"vshl (clamp wrap) [sat] [add min max] <u32 s32> <u32 s32> <u32>", "", Unit::Integer, bind_video<shifted_left>,
     read_video},
    {"vshr (clamp wrap) [sat] [add min max] <u32 s32> <u32 s32> <u32>", "", Unit::Integer, bind_video<shifted_right>,
     read_video},
    {"vset (eq ne lt le gt ge) [add min max] <u32 s32> <u32 s32>", "", Unit::Integer, bind_video<part_comparison>,
     read_video},
    {"vmad [po] [sat] [shr7 shr15] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Multiply, bind_video_multiply_add,
     read_video_multiply_add},
});

}  // namespace

Family video_family() { return {"Scalar video instructions", kVideoForms}; }

}  // namespace warpline::isa
