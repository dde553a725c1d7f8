// Integer arithmetic on the halves or the bytes of a word.
#include <algorithm>

#include "isa/ops/video.h"

namespace warpline::isa {
namespace {

u32 part_bits(const Instruction& in) { return in.name.ends_with('4') ? 8 : 16; }

// The two-operand forms have one type; the video forms have one for the result and one for each source. A fourth
// source is a mask of the parts that count.
template <PartFunction kFunction>
void on_parts(const Instruction& in, Warp& warp, LaneMask lanes) {
  const u32 bits = part_bits(in), part_mask = low_bits(bits);
  const bool is_video = in.source_type != Type::None, is_packed_signed = in.type == Type::S16x2;
  const VideoSigns signs = is_video ? signs_of(in) : VideoSigns{is_packed_signed, is_packed_signed, is_packed_signed};
  for (const u32 lane : Bits(lanes)) {
    const u32 a = warp.row(in.src[0])[lane], b = warp.row(in.src[1])[lane];
    const u32 c = is_video ? warp.row(in.src[2])[lane] : 0,
              chosen = in.src.size() > 3 ? warp.row(in.src[3])[lane] : ~0U;
    u32 result = in.has("add") ? c : c & ~chosen;
    for (u32 shift = 0; shift < 32; shift += bits) {
      s64 value = kFunction(in, extended(a >> shift, bits, signs.a), extended(b >> shift, bits, signs.b));
      if (in.has("sat")) value = clamped_to_bits(value, bits, signs.result);
      if (in.has("relu")) value = std::max<s64>(value, 0);
      if (chosen >> shift & 1) result += in.has("add") ? value : (value & part_mask) << shift;
    }
    warp.row(in.dst[0])[lane] = result;
  }
}

template <PartFunction kFunction>
void bind_parts(Instruction& in) {
  in.execute = on_parts<kFunction>;
}

// The digits of `.b3210` or `.h10`, each below `limit`.
std::string_view digits_of(const Statement& s, const Argument& argument, u32 limit) {
  const std::string_view digits = argument.selector.substr(1);
  const bool is_good = argument.selector[0] == (part_bits(s.in) == 8 ? 'b' : 'h') && !digits.empty() &&
                       std::ranges::all_of(digits, [&](char digit) { return static_cast<u32>(digit - '0') < limit; });
  if (!is_good) fail_selector(s, argument);
  return digits;
}

// A source's selector picks its parts from both sources, the highest part first.
Operand select_parts(Statement& s, size_t index, const Operands& both) {
  const Argument& argument = s.arguments[index];
  if (argument.selector.empty()) return both[index - 1];
  const u32 count = 32 / part_bits(s.in);
  const std::string_view digits = digits_of(s, argument, 2 * count);
  if (digits.size() != count) fail_selector(s, argument);
  u32 bytes = 0;
  for (const char digit : digits)
    bytes = count == 4 ? bytes << 4 | (digit - '0') : bytes << 8 | (0x10 + 0x22 * (digit - '0'));
  if (bytes == (index == 1 ? 0x3210 : 0x7654)) return both[index - 1];
  return s.compute("prmt.b32", {both[0], both[1], s.literal(bytes)});
}

void read_parts(Statement& s) {
  s.expect_arguments(4, 4);
  const Operands both{s.source(bare(s.arguments[1]), Type::B32)[0], s.source(bare(s.arguments[2]), Type::B32)[0]};
  s.in.src = {select_parts(s, 1, both), select_parts(s, 2, both), s.word(3)};
  s.in.dst = s.destination(bare(s.arguments[0]), Type::B32);
  if (!s.arguments[0].selector.empty()) {
    const u32 bits = part_bits(s.in);
    u32 chosen = 0;
    for (const char digit : digits_of(s, s.arguments[0], 32 / bits)) chosen |= low_bits(bits) << bits * (digit - '0');
    if (chosen != ~0U) s.in.src.push_back(s.literal(chosen));
  }
  s.emit(s.in);
}

constexpr auto kPackedForms = std::to_array<Form>({
    {"add <u16x2 s16x2>", "T = T T", Unit::Integer, bind_parts<part_sum>},
    {"min <u16x2 s16x2>", "T = T T", Unit::Integer, bind_parts<part_minimum>},
    {"min relu <s16x2>", "T = T T", Unit::Integer, bind_parts<part_minimum>},
    {"max <u16x2 s16x2>", "T = T T", Unit::Integer, bind_parts<part_maximum>},
    {"max relu <s16x2>", "T = T T", Unit::Integer, bind_parts<part_maximum>},
    {"vadd2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_sum>, read_parts},
    {"vadd4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_sum>, read_parts},
    {"vsub2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_difference>, read_parts},
    {"vsub4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_difference>, read_parts},
    {"vabsdiff2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_distance>, read_parts},
    {"vabsdiff4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_distance>, read_parts},
    {"vavrg2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_average>, read_parts},
    {"vavrg4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_average>, read_parts},
    {"vmin2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_minimum>, read_parts},
    {"vmin4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_minimum>, read_parts},
    {"vmax2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_maximum>, read_parts},
    {"vmax4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_maximum>, read_parts},
    {"vset2 (eq ne lt le gt ge) [add] <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_comparison>, read_parts},
    {"vset4 (eq ne lt le gt ge) [add] <u32 s32> <u32 s32>", "", Unit::Integer, bind_parts<part_comparison>, read_parts},
});

}  // namespace

Family packed_family() { return {"Packed integers", kPackedForms}; }

}  // namespace warpline::isa
