// Comparison and selection.
#include "isa/ops/comparison.h"

#include <fmt/format.h>

#include "isa/ops/make.h"
#include "isa/ops/reals.h"
#include "isa/ops/statement.h"

namespace warpline::isa {

u32 outcomes_of(const Instruction& in) {
  struct Comparison {
    Modifier modifier;
    u32 holds_for;
  };
  constexpr auto kComparisons = std::to_array<Comparison>({
      {"eq", kEqual},
      {"ne", kLess | kGreater},
      {"lt", kLess},
      {"le", kLess | kEqual},
      {"gt", kGreater},
      {"ge", kGreater | kEqual},
      {"lo", kLess},
      {"ls", kLess | kEqual},
      {"hi", kGreater},
      {"hs", kGreater | kEqual},
      {"equ", kUnordered | kEqual},
      {"neu", kUnordered | kLess | kGreater},
      {"ltu", kUnordered | kLess},
      {"leu", kUnordered | kLess | kEqual},
      {"gtu", kUnordered | kGreater},
      {"geu", kUnordered | kGreater | kEqual},
      {"num", kLess | kEqual | kGreater},
      {"nan", kUnordered},
  });
  u32 outcomes = 0;
  for (const auto& [modifier, holds_for] : kComparisons) outcomes |= in.has(modifier) ? holds_for : 0;
  return outcomes;
}

namespace {

void write_predicates(const Instruction& in, const Warp& warp, LaneMask lanes, LaneMask first, LaneMask second) {
  const LaneMask other = warp.predicate(in.src.back());
  const auto combine = [&](LaneMask value) {
    return in.has("and") ? value & other : in.has("or") ? value | other : value ^ other;
  };
  warp.set_predicate(in.dst[0], combine(first), lanes);
  if (in.dst.size() > 1) warp.set_predicate(in.dst[1], combine(second), lanes);
}

template <class T>
void compare(const Instruction& in, Warp& warp, LaneMask lanes) {
  const lane_io::Source<T> a(in, warp, 0), b(in, warp, lane_io::kOperandCount<T>);
  const auto wanted = static_cast<u32>(in.immediate);
  const auto value = [&](T as_read) {
    if constexpr (std::is_same_v<T, float>) return flushed(in, as_read);
    return as_read;
  };
  const auto outcome_in = [&](u32 lane) {
    // Word by word, as the rows lie.
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      using High = std::conditional_t<std::is_signed_v<T>, s32, u32>;
      const u32 high = outcome<High>(a.high[lane], b.high[lane]), low = outcome(a.low[lane], b.low[lane]);
      return high == kEqual ? low : high;
    }
    return outcome(value(a[lane]), value(b[lane]));
  };
  LaneMask holds = 0;
  for (u32 lane = 0; lane < kWarpLanes; ++lane) {
    holds |= all_if((outcome_in(lane) & wanted) != 0) & kLaneBit[lane];
  }
  write_predicates(in, warp, lanes, holds, ~holds);
}

// For a pair, the second predicate is the comparison of the upper halves.
void compare_halves(const Instruction& in, Warp& warp, LaneMask lanes) {
  const RealFormat format = format_of(in.type);
  const auto holds = [&](u32 shift) {
    LaneMask mask = 0;
    for (const u32 lane : Bits(lanes)) {
      const auto value = [&](Operand operand) {
        const u32 bits = warp.row(operand)[lane] >> shift & 0xFFFF;
        return format.decode(in.has("ftz") ? format.flush(bits) : bits);
      };
      if (outcome(value(in.src[0]), value(in.src[1])) & in.immediate) mask |= kLaneBit[lane];
    }
    return mask;
  };
  const LaneMask low = holds(0);
  write_predicates(in, warp, lanes, low, is_pair(in.type) ? holds(16) : ~low);
}

// Leaves the outcomes in `immediate`.
void bind_compare(Instruction& in) {
  if (!in.has("or") && !in.has("xor")) in.add("and");
  in.immediate = outcomes_of(in);
  const auto best = []<class T>(T) -> Semantics {
    if constexpr (sizeof(T) == 2) {
      return compare<T>;
    } else {
      return Vectorized<compare<T>>::best();
    }
  };
  in.execute = is_half(in.type)   ? compare_halves
               : is_real(in.type) ? for_real(in.type, best)
                                  : for_integer(in.type, best);
}

// A plain comparison was bound as `.and`, so the opcode as written tells whether a predicate follows.
void read_comparison_sources(Statement& s, Instruction& comparison) {
  const bool combines = !comparison.has("and") || s.opcode().find(".and") != std::string_view::npos;
  s.expect_arguments(3 + combines, 3 + combines);
  append(comparison.src, s.source(s.arguments[1], comparison.type));
  append(comparison.src, s.source(s.arguments[2], comparison.type));
  comparison.src.push_back(combines ? s.source(s.arguments[3], Type::Pred)[0] : Operand::always());
}

void read_compare(Statement& s) {
  read_comparison_sources(s, s.in);
  s.read_operands("pred|pred =");
  s.emit(s.in);
}

void read_set(Statement& s) {
  std::string opcode = "setp";
  for (size_t i = 0; i < kModifierNames.size(); ++i) {
    if (s.in.modifiers[i]) opcode += fmt::format(".{}", kModifierNames[i]);
  }
  Decoded decoded = decode(fmt::format("{}.{}", opcode, name_of(s.in.source_type)));
  if (!decoded.form) s.fail(decoded.problem);
  Instruction& comparison = decoded.instruction;
  read_comparison_sources(s, comparison);
  const bool pair = is_pair(comparison.type);
  for (int i = 0; i <= pair; ++i) comparison.dst.push_back(s.temporary(Type::Pred));
  s.emit(comparison);
  const u32 truth = is_real(s.in.type) ? format_of(s.in.type).encode(1) : pair ? 0xFFFF : ~0U;
  const Operands result = s.destination(s.arguments[0], s.in.type);
  const auto choice = [&](u32 half) {
    return Operands{s.literal(truth << 16 * half), s.literal(0), comparison.dst[half]};
  };
  if (!pair) return s.emit("selp.b32", result, choice(0));
  s.emit("or.b32", result, {s.compute("selp.b32", choice(0)), s.compute("selp.b32", choice(1))});
}

void bind_select(Instruction& in) {
  in.execute = for_width(in.type, []<class T>(T) { return hot([](T a, T b, bool first) { return first ? a : b; }); });
}

void read_select_by_sign(Statement& s) {
  s.expect_arguments(4, 4);
  s.read_operands("T = T T");
  const char* test = s.in.source_type == Type::S32 ? "setp.ge.s32"
                     : s.in.has("ftz")             ? "setp.ge.ftz.f32"
                                                   : "setp.ge.f32";
  s.in.src.push_back(s.compute(test, {s.source(s.arguments[3], s.in.source_type)[0], s.literal(0), Operand::always()}));
  s.emit(words_of(s.in.type) == 2 ? "selp.b64" : "selp.b32", s.in.dst, s.in.src);
}

constexpr auto kComparisonForms = std::to_array<Form>({
    {"setp (eq ne) [and or xor] <b16 b32 b64>", "", Unit::Integer, bind_compare, read_compare},
    {"setp (eq ne lt le gt ge) [and or xor] <s16 s32 s64>", "", Unit::Integer, bind_compare, read_compare},
    {"setp (eq ne lt le gt ge lo ls hi hs) [and or xor] <u16 u32 u64>", "", Unit::Integer, bind_compare, read_compare},
    {"setp (eq ne lt le gt ge equ neu ltu leu gtu geu num nan) [and or xor] [ftz] <f32>", "", Unit::Integer,
     bind_compare, read_compare},
    {"setp (eq ne lt le gt ge equ neu ltu leu gtu geu num nan) [and or xor] <f64>", "", Unit::Double, bind_compare,
     read_compare},
    {"setp (eq ne lt le gt ge equ neu ltu leu gtu geu num nan) [and or xor] [ftz] <f16 f16x2 bf16 bf16x2>", "",
     Unit::Half, bind_compare, read_compare},
    {"set (eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan) [and or xor] [ftz] "
     "<u16 s16 u32 s32 f16 bf16 f32> <b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 bf16 f32 f64>",
     "", Unit::Integer, nullptr, read_set},
    {"set (eq ne lt le gt ge equ neu ltu leu gtu geu num nan) [and or xor] [ftz] <u32 s32 f16x2 bf16x2> <f16x2 bf16x2>",
     "", Unit::Half, nullptr, read_set},
    {"selp <b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64>", "T = T T pred", Unit::Integer, bind_select},
    {"slct [ftz] <b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64> <f32>", "", Unit::Integer, nullptr, read_select_by_sign},
    {"slct <b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64> <s32>", "", Unit::Integer, nullptr, read_select_by_sign},
});

}  // namespace

Family comparison_family() { return {"Comparison and selection", kComparisonForms}; }

}  // namespace warpline::isa
