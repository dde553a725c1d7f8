// Single- and double-precision arithmetic.
#include <cfenv>
#include <numbers>

#include "isa/ops/reals.h"
#include "isa/ops/table.h"

namespace warpline::isa {
namespace {

template <int kMode>
void with_rounding(const Instruction& in, Warp& warp, LaneMask lanes) {
  std::fesetround(kMode);
  in.inner(in, warp, lanes);
  std::fesetround(FE_TONEAREST);
}

// Adds .ftz, .sat and the rounding mode to a function of reals.
template <bool kIsHot, class F, class T, class... Args>
void bind_function(Instruction& in, T (F::*)(Args...) const) {
  constexpr bool kIsSingle = sizeof(T) == 4;
  if (in.has("sat")) {
    in.execute = lanewise([](const Instruction& self, Args... args) {
      return clamped_to_unit(flushed(self, F{}(flushed(self, args)...)));
    });
  } else if (in.has("ftz") || !kIsHot) {
    in.execute = hot_if < kIsHot && kIsSingle > ([](const Instruction& self, Args... args) {
                                      return canonical(flushed(self, F{}(flushed(self, args)...)));
                                    });
  } else if constexpr (kIsHot) {
    in.execute = hot([](Args... args) { return canonical(F{}(args...)); });
  }
  honour_rounding(in);
}

template <class F>
void use_hot(Instruction& in, F) {
  bind_function<true>(in, &F::operator());
}

template <class F>
void use(Instruction& in, F) {
  bind_function<false>(in, &F::operator());
}

void bind_real_add(Instruction& in) {
  for_real(in.type, [&]<class T>(T) { use_hot(in, [](T a, T b) { return a + b; }); });
}

void bind_real_subtract(Instruction& in) {
  for_real(in.type, [&]<class T>(T) { use_hot(in, [](T a, T b) { return a - b; }); });
}

void bind_real_multiply(Instruction& in) {
  for_real(in.type, [&]<class T>(T) { use_hot(in, [](T a, T b) { return a * b; }); });
}

void bind_fused(Instruction& in) {
  for_real(in.type, [&]<class T>(T) { use_hot(in, [](T a, T b, T c) { return std::fma(a, b, c); }); });
}

void bind_real_divide(Instruction& in) {
  for_real(in.type, [&]<class T>(T) { use_hot(in, [](T a, T b) { return a / b; }); });
}

// It multiplies by a reciprocal, which is flushed to zero for the largest divisors.
void bind_approximate_divide(Instruction& in) {
  use(in, [](float a, float b) { return std::fabs(b) > 0x1p126F ? a * (b - b == 0 ? b * 0 : 1 / b) : a / b; });
}

void bind_reciprocal(Instruction& in) {
  for_real(in.type, [&]<class T>(T) { use_hot(in, [](T a) { return 1 / a; }); });
}

void bind_square_root(Instruction& in) {
  for_real(in.type, [&]<class T>(T) { use_hot(in, [](T a) { return std::sqrt(a); }); });
}

void bind_reciprocal_root(Instruction& in) {
  if (in.type == Type::F64) return use(in, [](double a) { return 1 / std::sqrt(a); });
  use_hot(in, [](float a) { return 1 / std::sqrt(a); });
}

// The quick double-precision approximations see and give only the upper word.
double upper_word(double value) { return std::bit_cast<double>(std::bit_cast<u64>(value) & ~low_bits(32)); }

void bind_coarse(Instruction& in) {
  if (in.is("rcp")) return use(in, [](double a) { return upper_word(1 / upper_word(a)); });
  use(in, [](double a) { return upper_word(1 / std::sqrt(upper_word(a))); });
}

// Within 0.6 of a unit in the last place. Unlike std::exp2 it vectorises.
float power_of_two(float x) {
  const float above = x < -160 ? -160 : x, bounded = above > 130 ? 130 : above;
  constexpr double kShifter = 0x1.8p52 + 1023;  // leaves the nearest integer, with an exponent's bias, in the low bits
  const double shifted = bounded + kShifter, t = (bounded - (shifted - kShifter)) * std::numbers::ln2;
  const double series =
      1 + t * (1 + t * (1. / 2 + t * (1. / 6 + t * (1. / 24 + t * (1. / 120 + t * (1. / 720 + t * (1. / 5040)))))));
  return static_cast<float>(series * std::bit_cast<double>(std::bit_cast<u64>(shifted) << 52));
}

void bind_transcendental(Instruction& in) {
  if (in.is("sin")) use(in, [](float a) { return std::sin(a); });
  if (in.is("cos")) use(in, [](float a) { return std::cos(a); });
  if (in.is("ex2")) use_hot(in, [](float a) { return power_of_two(a); });
  if (in.is("lg2")) use(in, [](float a) { return std::log2(a); });
  if (in.is("tanh")) use(in, [](float a) { return std::tanh(a); });
}

void bind_sign(Instruction& in) {
  for_real(in.type, [&]<class T>(T) {
    if (in.is("abs")) use_hot(in, [](T a) { return std::fabs(a); });
    if (in.is("neg")) use_hot(in, [](T a) { return -a; });
    if (in.is("copysign")) in.execute = lanewise([](T sign, T magnitude) { return std::copysign(magnitude, sign); });
  });
}

void bind_real_extreme(Instruction& in) {
  for_real(in.type, [&]<class T>(T) {
    if (in.is("min")) use_hot(in, [](T a, T b) { return extreme(true, a, b); });
    if (in.is("max")) use_hot(in, [](T a, T b) { return extreme(false, a, b); });
  });
  if (!in.has("NaN") && !in.has("xorsign")) return;
  in.execute = lanewise([](const Instruction& self, float a, float b) {
    return canonical(extreme(self, flushed(self, a), flushed(self, b)));
  });
}

void bind_test(Instruction& in) {
  in.execute = for_real(in.type, []<class T>(T) {
    return lanewise([](const Instruction& self, T a) -> bool {
      if (self.has("finite")) return std::isfinite(a);
      if (self.has("infinite")) return std::isinf(a);
      if (self.has("normal")) return std::isnormal(a) || a == 0;
      if (self.has("subnormal")) return std::fpclassify(a) == FP_SUBNORMAL;
      return std::isnan(a) == self.has("notanumber");
    });
  });
}

constexpr auto kRealForms = std::to_array<Form>({
    {"add [rn rz rm rp] [ftz] [sat] <f32>", "T = T T", Unit::Single, bind_real_add},
    {"add [rn rz rm rp] <f64>", "T = T T", Unit::Double, bind_real_add},
    {"sub [rn rz rm rp] [ftz] [sat] <f32>", "T = T T", Unit::Single, bind_real_subtract},
    {"sub [rn rz rm rp] <f64>", "T = T T", Unit::Double, bind_real_subtract},
    {"mul [rn rz rm rp] [ftz] [sat] <f32>", "T = T T", Unit::Single, bind_real_multiply},
    {"mul [rn rz rm rp] <f64>", "T = T T", Unit::Double, bind_real_multiply},
    {"fma (rn rz rm rp) [ftz] [sat] <f32>", "T = T T T", Unit::Single, bind_fused},
    {"fma (rn rz rm rp) <f64>", "T = T T T", Unit::Double, bind_fused},
    {"mad [rn rz rm rp] [ftz] [sat] <f32>", "T = T T T", Unit::Single, bind_fused},
    {"mad [rn rz rm rp] <f64>", "T = T T T", Unit::Double, bind_fused},
    {"div (rn rz rm rp full) [ftz] <f32>", "T = T T", Unit::Transcendental, bind_real_divide},
    {"div approx [ftz] <f32>", "T = T T", Unit::Transcendental, bind_approximate_divide},
    {"div (rn rz rm rp) <f64>", "T = T T", Unit::Double, bind_real_divide},
    {"rcp (rn rz rm rp approx) [ftz] <f32>", "T = T", Unit::Transcendental, bind_reciprocal},
    {"rcp (rn rz rm rp) [ftz] <f64>", "T = T", Unit::Double, bind_reciprocal},
    {"rcp approx ftz <f64>", "T = T", Unit::Transcendental, bind_coarse},
    {"sqrt (rn rz rm rp approx) [ftz] <f32>", "T = T", Unit::Transcendental, bind_square_root},
    {"sqrt (rn rz rm rp) <f64>", "T = T", Unit::Double, bind_square_root},
    {"rsqrt approx [ftz] <f32>", "T = T", Unit::Transcendental, bind_reciprocal_root},
    {"rsqrt approx <f64>", "T = T", Unit::Double, bind_reciprocal_root},
    {"rsqrt approx ftz <f64>", "T = T", Unit::Transcendental, bind_coarse},
    {"sin approx [ftz] <f32>", "T = T", Unit::Transcendental, bind_transcendental},
    {"cos approx [ftz] <f32>", "T = T", Unit::Transcendental, bind_transcendental},
    {"ex2 approx [ftz] <f32>", "T = T", Unit::Transcendental, bind_transcendental},
    {"lg2 approx [ftz] <f32>", "T = T", Unit::Transcendental, bind_transcendental},
    {"tanh approx <f32>", "T = T", Unit::Transcendental, bind_transcendental},
    {"abs [ftz] <f32>", "T = T", Unit::Single, bind_sign},
    {"abs <f64>", "T = T", Unit::Double, bind_sign},
    {"neg [ftz] <f32>", "T = T", Unit::Single, bind_sign},
    {"neg <f64>", "T = T", Unit::Double, bind_sign},
    {"copysign <f32 f64>", "T = T T", Unit::Integer, bind_sign},
    {"min [ftz] [NaN] <f32>", "T = T T", Unit::Integer, bind_real_extreme},
    {"min [ftz] [NaN] xorsign abs <f32>", "T = T T", Unit::Integer, bind_real_extreme},
    {"min <f64>", "T = T T", Unit::Double, bind_real_extreme},
    {"max [ftz] [NaN] <f32>", "T = T T", Unit::Integer, bind_real_extreme},
    {"max [ftz] [NaN] xorsign abs <f32>", "T = T T", Unit::Integer, bind_real_extreme},
    {"max <f64>", "T = T T", Unit::Double, bind_real_extreme},
    {"testp (finite infinite number notanumber normal subnormal) <f32 f64>", "pred = T", Unit::Integer, bind_test},
});

}  // namespace

void honour_rounding(Instruction& in) {
  if (in.has("rz")) in.inner = std::exchange(in.execute, with_rounding<FE_TOWARDZERO>);
  if (in.has("rm")) in.inner = std::exchange(in.execute, with_rounding<FE_DOWNWARD>);
  if (in.has("rp")) in.inner = std::exchange(in.execute, with_rounding<FE_UPWARD>);
}

Family real_family() { return {"Single and double precision", kRealForms}; }

}  // namespace warpline::isa
