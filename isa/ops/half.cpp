// Arithmetic on f16 and bf16, alone or in pairs. A double holds their products exactly.
#include "isa/ops/reals.h"
#include "isa/ops/table.h"

namespace warpline::isa {
namespace {

// What a tensor copy fills in beyond the tensor. With .oob, a product of it makes the result zero.
constexpr u32 kOutOfBoundsNan = 0x7FF7;

using HalfFunction = double (*)(const Instruction&, double a, double b, double c);

template <HalfFunction kFunction>
void on_halves(const Instruction& in, Warp& warp, LaneMask lanes) {
  const RealFormat format = format_of(in.type);
  const auto flush = [&](u32 bits) { return in.has("ftz") ? format.flush(bits) : bits; };
  for (const u32 lane : Bits(lanes)) {
    u32 word = 0;
    for (u32 shift = 0; shift < bits_of(in.type); shift += 16) {
      std::array<double, 3> values{};
      bool is_out_of_bounds = false;
      for (size_t i = 0; i < in.src.size(); ++i) {
        const u32 bits = warp.row(in.src[i])[lane] >> shift & 0xFFFF;
        values[i] = format.decode(flush(bits));
        is_out_of_bounds |= in.has("oob") && i < 2 && (bits & format.nan()) == kOutOfBoundsNan;
      }
      double result = is_out_of_bounds ? 0 : kFunction(in, values[0], values[1], values[2]);
      if (in.has("sat")) result = clamped_to_unit(result);
      if (in.has("relu") && result <= 0) result = 0;
      word |= flush(format.encode(result, rounding_of(in))) << shift;
    }
    warp.row(in.dst[0])[lane] = word;
  }
}

template <HalfFunction kFunction>
void bind_half(Instruction& in) {
  in.execute = on_halves<kFunction>;
}

// The quick way, for arithmetic that only rounds to nearest.
template <HalfFunction kFunction, float (*kDecode)(u32), u32 (*kEncode)(float)>
void on_plain_halves(const Instruction& in, Warp& warp, LaneMask lanes) {
  const Row &a = warp.row(in.src[0]), &b = warp.row(in.src[1]), &c = warp.row(in.src.back());
  Row words{};
  for (u32 shift = 0; shift < bits_of(in.type); shift += 16) {
    for (u32 lane = 0; lane < kWarpLanes; ++lane) {
      const double result =
          kFunction(in, kDecode(a[lane] >> shift), kDecode(b[lane] >> shift), kDecode(c[lane] >> shift));
      words[lane] |= kEncode(single_rounded_to_odd(result)) << shift;
    }
  }
  merge(warp.row(in.dst[0]), words, lanes);
}

template <HalfFunction kFunction>
void bind_hot_half(Instruction& in) {
  if (in.modifiers.count() > size_t{in.has("rn")}) return bind_half<kFunction>(in);
  in.execute = in.type == Type::F16 || in.type == Type::F16x2
                   ? Vectorized<on_plain_halves<kFunction, single_from_half, half_from_single>>::best()
                   : Vectorized<on_plain_halves<kFunction, single_from_brain, brain_from_single>>::best();
}

double half_sum(const Instruction&, double a, double b, double) { return sum_rounded_to_odd(a, b); }
double half_difference(const Instruction&, double a, double b, double) { return sum_rounded_to_odd(a, -b); }
double half_product(const Instruction&, double a, double b, double) { return a * b; }
double half_fused(const Instruction&, double a, double b, double c) { return sum_rounded_to_odd(a * b, c); }
// When rounding down, a sum that is exactly zero is negative unless both terms are positive.
double half_fused_down(const Instruction&, double a, double b, double c) { return -sum_rounded_to_odd(-(a * b), -c); }
double half_negative(const Instruction&, double a, double, double) { return -a; }
double half_magnitude(const Instruction&, double a, double, double) { return std::fabs(a); }
double half_extreme(const Instruction& in, double a, double b, double) { return extreme(in, a, b); }
double half_power(const Instruction&, double a, double, double) { return std::exp2(a); }
double half_tanh(const Instruction&, double a, double, double) { return std::tanh(a); }

constexpr auto kHalfForms = std::to_array<Form>({
    {"add [rn] [ftz] [sat] <f16 f16x2>", "T = T T", Unit::Half, bind_hot_half<half_sum>},
    {"add [rn] <bf16 bf16x2>", "T = T T", Unit::Half, bind_hot_half<half_sum>},
    {"sub [rn] [ftz] [sat] <f16 f16x2>", "T = T T", Unit::Half, bind_hot_half<half_difference>},
    {"sub [rn] <bf16 bf16x2>", "T = T T", Unit::Half, bind_hot_half<half_difference>},
    {"mul [rn] [ftz] [sat] <f16 f16x2>", "T = T T", Unit::Half, bind_hot_half<half_product>},
    {"mul [rn] <bf16 bf16x2>", "T = T T", Unit::Half, bind_hot_half<half_product>},
    {"fma rn [ftz oob] [sat relu] <f16 f16x2>", "T = T T T", Unit::Half, bind_hot_half<half_fused>},
    {"fma (rn rz rp) [oob] [relu] <bf16 bf16x2>", "T = T T T", Unit::Half, bind_hot_half<half_fused>},
    {"fma rm [oob] [relu] <bf16 bf16x2>", "T = T T T", Unit::Half, bind_half<half_fused_down>},
    {"neg [ftz] <f16 f16x2 bf16 bf16x2>", "T = T", Unit::Half, bind_half<half_negative>},
    {"abs [ftz] <f16 f16x2 bf16 bf16x2>", "T = T", Unit::Half, bind_half<half_magnitude>},
    {"min [ftz] [NaN] <f16 f16x2 bf16 bf16x2>", "T = T T", Unit::Half, bind_half<half_extreme>},
    {"min [ftz] [NaN] xorsign abs <f16 f16x2 bf16 bf16x2>", "T = T T", Unit::Half, bind_half<half_extreme>},
    {"max [ftz] [NaN] <f16 f16x2 bf16 bf16x2>", "T = T T", Unit::Half, bind_half<half_extreme>},
    {"max [ftz] [NaN] xorsign abs <f16 f16x2 bf16 bf16x2>", "T = T T", Unit::Half, bind_half<half_extreme>},
    {"ex2 approx <f16 f16x2>", "T = T", Unit::Transcendental, bind_half<half_power>},
    {"ex2 approx ftz <bf16 bf16x2>", "T = T", Unit::Transcendental, bind_half<half_power>},
    {"tanh approx <f16 f16x2 bf16 bf16x2>", "T = T", Unit::Transcendental, bind_half<half_tanh>},
});

}  // namespace

Family half_family() { return {"Half precision", kHalfForms}; }

}  // namespace warpline::isa
