// Integer arithmetic on the halves or the bytes of a word.
#include <algorithm>

#include "isa/ops/lanewise.h"
#include "isa/ops/table.h"

namespace warpline::isa {
namespace {

using PartFunction = s32 (*)(s32, s32);

s32 part_sum(s32 a, s32 b) { return a + b; }
s32 part_difference(s32 a, s32 b) { return a - b; }
s32 part_distance(s32 a, s32 b) { return std::abs(a - b); }
s32 part_average(s32 a, s32 b) { return (a + b + (a + b >= 0)) >> 1; }
s32 part_minimum(s32 a, s32 b) { return std::min(a, b); }
s32 part_maximum(s32 a, s32 b) { return std::max(a, b); }

// The two-operand forms have one type; the video forms have one for the result and one for each source.
template <PartFunction kFunction>
void on_parts(const Instruction& in, Warp& warp, LaneMask lanes) {
  const bool is_video = in.source_type != Type::None;
  const u32 bits = in.name.ends_with('4') ? 8 : 16;
  const auto is_signed_at = [&](Type type) { return is_video ? is_signed(type) : in.type == Type::S16x2; };
  const s32 most = static_cast<s32>(low_bits(bits - is_signed(in.type))), least = is_signed(in.type) ? -most - 1 : 0;
  for (const u32 lane : Bits(lanes)) {
    u32 result = in.has("add") ? warp.row(in.src[2])[lane] : 0;
    for (u32 shift = 0; shift < 32; shift += bits) {
      const auto part = [&](size_t source, Type type) -> s32 {
        const u32 word = warp.row(in.src[source])[lane] >> shift;
        return is_signed_at(type) ? sign_extend(word, bits) : word & low_bits(bits);
      };
      s32 value = kFunction(part(0, in.source_type), part(1, later_type(in, 2)));
      if (in.has("sat")) value = std::clamp(value, least, most);
      if (in.has("relu")) value = std::max(value, 0);
      result += in.has("add") ? value : (value & low_bits(bits)) << shift;
    }
    warp.row(in.dst[0])[lane] = result;
  }
}

template <PartFunction kFunction>
void bind_parts(Instruction& in) {
  in.execute = on_parts<kFunction>;
}

constexpr auto kPackedForms = std::to_array<Form>({
    {"add <u16x2 s16x2>", "T = T T", Unit::Integer, bind_parts<part_sum>},
    {"min <u16x2 s16x2>", "T = T T", Unit::Integer, bind_parts<part_minimum>},
    {"min relu <s16x2>", "T = T T", Unit::Integer, bind_parts<part_minimum>},
    {"max <u16x2 s16x2>", "T = T T", Unit::Integer, bind_parts<part_maximum>},
    {"max relu <s16x2>", "T = T T", Unit::Integer, bind_parts<part_maximum>},
    {"vadd2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_sum>},
    {"vadd4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_sum>},
    {"vsub2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_difference>},
    {"vsub4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_difference>},
    {"vabsdiff2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_distance>},
    {"vabsdiff4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_distance>},
    {"vavrg2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_average>},
    {"vavrg4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_average>},
    {"vmin2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_minimum>},
    {"vmin4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_minimum>},
    {"vmax2 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_maximum>},
    {"vmax4 [sat add] <u32 s32> <u32 s32> <u32 s32>", "T = T T T", Unit::Integer, bind_parts<part_maximum>},
});

}  // namespace

Family packed_family() { return {"Packed integers", kPackedForms}; }

}  // namespace warpline::isa
