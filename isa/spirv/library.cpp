// The functions of GLSL's library that are formulas: geometry, matrices, and those that no instruction computes.
#include <fmt/format.h>

#include <numbers>

#include "isa/spirv/memory.h"

namespace warpline::isa::spirv {
namespace {

// A real in a register. Arithmetic on it writes PTX.
struct Real {
  Writer* ptx;
  u32 bits;
  Scalar text;

  Real constant(double value) const { return {ptx, bits, real_literal(value, bits)}; }
  Real apply(std::string_view opcode, const Value& others = {}) const {
    return {ptx, bits, ptx->compute(bits, fmt::format("{}.f{}", opcode, bits), joined({text}, others))};
  }
  std::string_view precision() const { return bits == 64 ? "rn" : "approx"; }

  Real operator-() const { return apply("neg"); }
  Real operator+(const Real& b) const { return apply("add", {b.text}); }
  Real operator-(const Real& b) const { return apply("sub", {b.text}); }
  Real operator*(const Real& b) const { return apply("mul", {b.text}); }
  Real operator/(const Real& b) const { return apply(fmt::format("div.{}", precision()), {b.text}); }
  Real operator+(double b) const { return *this + constant(b); }
  Real operator*(double b) const { return *this * constant(b); }
  // The predicate that says so.
  Scalar operator<(const Real& b) const { return ptx->test(fmt::format("setp.lt.f{}", bits), {text, b.text}); }
  Scalar operator<(double b) const { return *this < constant(b); }
  Real root() const { return apply(fmt::format("sqrt.{}", precision())); }
  Real with_sign_of(const Real& other) const { return other.apply("copysign", {text}); }
};

using Reals = std::vector<Real>;

Real choose(const Scalar& condition, const Real& if_true, const Real& if_false) {
  return if_true.apply("selp", {if_false.text, condition});
}

Reals reals_in(Translator& t, Id id) {
  Reals reals;
  for (const Scalar& scalar : t.value(id)) reals.push_back({&t.ptx, t.types.of(id).scalar().register_bits(), scalar});
  return reals;
}

// The first operands of the instruction.
template <size_t kCount>
std::array<Reals, kCount> operands_of(Translator& t, const Operation& operation) {
  std::array<Reals, kCount> operands;
  for (size_t i = 0; i < kCount; ++i) operands[i] = reals_in(t, operation.id(i));
  return operands;
}

// Makes scalar number i of the result `formula(i)`.
template <class Formula>
void define_each(Translator& t, const Operation& operation, Formula formula) {
  Value result;
  while (result.size() < t.result_type(operation).scalars) result.push_back(formula(result.size()).text);
  t.define_rounded(operation, std::move(result));
}

template <Real (*kFormula)(const Real&)>
void map_components(Translator& t, const Operation& operation) {
  const Reals x = reals_in(t, operation.id(0));
  define_each(t, operation, [&](size_t i) { return kFormula(x[i]); });
}

// Symmetries bring the ratio to at most tan(pi/8), where eight terms of the series are enough for a single.
Real angle_of(const Real& y, const Real& x) {
  using std::numbers::pi;
  const Real rise = y.apply("abs"), run = x.apply("abs");
  const Real least = rise.apply("min", {run.text}), most = rise.apply("max", {run.text});
  const Scalar is_turned = most * (std::numbers::sqrt2 - 1) < least;
  const Real top = choose(is_turned, least - most, least), bottom = choose(is_turned, least + most, most);
  const Real ratio = choose(least.constant(0) < least, top / bottom, least), square = ratio * ratio;
  Real series = x.constant(-1.0 / 15);
  for (int term = 6; term >= 0; --term) series = series * square + (term % 2 ? -1.0 : 1.0) / (2 * term + 1);
  Real angle = series * ratio;
  angle = choose(is_turned, angle + pi / 4, angle);
  angle = choose(run < rise, -angle + pi / 2, angle);
  return choose(x < 0, -angle + pi, angle).with_sign_of(y);
}

Real exponential(const Real& x) { return (x * std::numbers::log2e).apply("ex2.approx"); }
Real logarithm(const Real& x) { return x.apply("lg2.approx") * std::numbers::ln2; }
Real other_side(const Real& x) { return (-x).apply("fma.rn", {x.text, x.constant(1).text}).root(); }

Real arc_tangent(const Real& x) { return angle_of(x, x.constant(1)); }
Real arc_sine(const Real& x) { return angle_of(x, other_side(x)); }
Real arc_cosine(const Real& x) { return angle_of(other_side(x), x); }

// Half of e^x plus or minus its reciprocal.
Real hyperbolic(const Real& x, double sign) {
  const Real power = exponential(x);
  const Real other = x.constant(sign) / power;
  return (power + other) * 0.5;
}
Real hyperbolic_sine(const Real& x) { return hyperbolic(x, -1); }
Real hyperbolic_cosine(const Real& x) { return hyperbolic(x, 1); }
Real area_sine(const Real& x) {
  const Real magnitude = x.apply("abs");
  return logarithm(magnitude + (x * x + 1).root()).with_sign_of(x);
}
Real area_cosine(const Real& x) { return logarithm(x + (x * x + -1).root()); }
Real area_tangent(const Real& x) {
  const Real sum = x + 1;
  return logarithm(sum / (-x + 1)) * 0.5;
}

void translate_angle(Translator& t, const Operation& operation) {
  const auto sides = operands_of<2>(t, operation);
  define_each(t, operation, [&](size_t i) { return angle_of(sides[0][i], sides[1][i]); });
}

// The sum of a[i * a_step] * b[i * b_step].
Real dot_product(const Real* a, const Real* b, size_t count, size_t a_step = 1, size_t b_step = 1) {
  Real sum = a[0] * b[0];
  for (size_t i = 1; i < count; ++i) sum = a[i * a_step].apply("fma.rn", {b[i * b_step].text, sum.text});
  return sum;
}
Real dot_product(const Reals& a, const Reals& b) { return dot_product(a.data(), b.data(), a.size()); }

// Any product of vectors and matrices, whose scalars run column by column.
void translate_product(Translator& t, const Operation& operation) {
  const auto factors = operands_of<2>(t, operation);
  const Reals &a = factors[0], &b = factors[1];
  const size_t inner = operation.is("OpOuterProduct") ? 1 : t.types.of(operation.id(0)).count, rows = a.size() / inner;
  define_each(t, operation, [&](size_t i) { return dot_product(&a[i % rows], &b.at(i / rows * inner), inner, rows); });
}

void translate_length(Translator& t, const Operation& operation) {
  Reals x = reals_in(t, operation.id(0));
  if (operation.is("Distance")) {
    const Reals y = reals_in(t, operation.id(1));
    for (size_t i = 0; i < x.size(); ++i) x[i] = x[i] - y[i];
  }
  const Real square = dot_product(x, x);
  if (!operation.is("Normalize")) return t.define_rounded(operation, {square.root().text});
  const Real scale = square.apply("rsqrt.approx");
  define_each(t, operation, [&](size_t i) { return x[i] * scale; });
}

// a * b - c * d
Real difference_of_products(const Real& a, const Real& b, const Real& c, const Real& d) {
  const Real first = a * b;
  return first - c * d;
}

void translate_cross(Translator& t, const Operation& operation) {
  const auto factors = operands_of<2>(t, operation);
  const Reals &a = factors[0], &b = factors[1];
  define_each(t, operation, [&](size_t i) {
    return difference_of_products(a[(i + 1) % 3], b[(i + 2) % 3], a[(i + 2) % 3], b[(i + 1) % 3]);
  });
}

void translate_face_forward(Translator& t, const Operation& operation) {
  const auto given = operands_of<3>(t, operation);
  const Scalar faces = dot_product(given[2], given[1]) < 0;
  define_each(t, operation, [&](size_t i) { return choose(faces, given[0][i], -given[0][i]); });
}

void translate_reflect(Translator& t, const Operation& operation) {
  const auto given = operands_of<2>(t, operation);
  const Real twice = dot_product(given[1], given[0]) * 2;
  define_each(t, operation, [&](size_t i) { return given[0][i] - twice * given[1][i]; });
}

void translate_refract(Translator& t, const Operation& operation) {
  const auto given = operands_of<3>(t, operation);
  const Reals &incident = given[0], &normal = given[1];
  const Real &ratio = given[2][0], cosine = dot_product(normal, incident), ratio_squared = ratio * ratio;
  const Real square = (cosine * cosine + -1) * ratio_squared + 1, root = square.root(), along = ratio * cosine + root;
  const Scalar is_reflected = square < 0;
  define_each(t, operation, [&](size_t i) {
    return choose(is_reflected, ratio.constant(0), difference_of_products(ratio, incident[i], along, normal[i]));
  });
}

Real determinant_of(const Reals& matrix, size_t size);

Real cofactor(const Reals& matrix, size_t size, size_t column, size_t row) {
  Reals minor;
  for (size_t i = 0; i < matrix.size(); ++i) {
    if (i / size != column && i % size != row) minor.push_back(matrix[i]);
  }
  const Real determinant = determinant_of(minor, size - 1);
  return (column + row) % 2 ? -determinant : determinant;
}

Real determinant_of(const Reals& matrix, size_t size) {
  if (size == 1) return matrix[0];
  Reals cofactors;
  for (size_t row = 0; row < size; ++row) cofactors.push_back(cofactor(matrix, size, 0, row));
  return dot_product(cofactors, matrix);
}

void translate_determinant(Translator& t, const Operation& operation) {
  const Reals matrix = reals_in(t, operation.id(0));
  const size_t size = t.types.of(operation.id(0)).count;
  const Real determinant = determinant_of(matrix, size);
  if (operation.is("Determinant")) return t.define_rounded(operation, {determinant.text});
  const Real scale = determinant.constant(1) / determinant;
  define_each(t, operation, [&](size_t i) { return cofactor(matrix, size, i % size, i / size) * scale; });
}

// Where a real's register has its exponent.
struct ExponentField {
  explicit ExponentField(u32 bits)
      : position(bits == 64 ? 52 : 23), width(bits - 1 - position), bias((1 << (width - 1)) - 1) {}

  // `real` with the word `biased` for its exponent.
  Real replace(const Real& real, const Scalar& biased) const {
    const Scalar field = real.bits == 64 ? real.ptx->compute(64, "cvt.u64.u32", {biased}) : biased;
    return {real.ptx, real.bits,
            real.ptx->compute(
                real.bits, fmt::format("bfi.b{}", real.bits),
                {field, real.ptx->in_register(real.bits, real.text), std::to_string(position), std::to_string(width)})};
  }

  u32 position, width;
  int bias;
};

// The significand and the exponent. A subnormal counts as zero, which GLSL allows.
std::pair<Scalar, Scalar> split_exponent(const Real& x) {
  const ExponentField field(x.bits);
  Writer& ptx = *x.ptx;
  Scalar biased =
      ptx.compute(x.bits, fmt::format("bfe.u{}", x.bits),
                  {ptx.in_register(x.bits, x.text), std::to_string(field.position), std::to_string(field.width)});
  if (x.bits == 64) biased = ptx.word("cvt.u32.u64", {biased});
  const Scalar is_zero = ptx.test("setp.eq.u32", {biased, "0"}), of_half = std::to_string(field.bias - 1);
  const Real significand = field.replace(x, of_half);
  return {choose(is_zero, x * 0, significand).text,
          ptx.select(32, is_zero, "0", ptx.word("sub.s32", {biased, of_half}))};
}

std::pair<Scalar, Scalar> split_fraction(const Real& x) {
  const Real whole = x.apply(fmt::format("cvt.rzi.f{}", x.bits));
  return {(x - whole).text, whole.text};
}

// The second part goes through a pointer, or follows the first in a structure.
template <std::pair<Scalar, Scalar> (*kSplit)(const Real&)>
void translate_split(Translator& t, const Operation& operation) {
  Value first, second;
  for (const Real& x : reals_in(t, operation.id(0))) std::tie(first.emplace_back(), second.emplace_back()) = kSplit(x);
  if (operation.operands.size() > 1) {
    store(t, t.place(operation.id(1)), second);
  } else {
    first = joined(std::move(first), second);
  }
  t.define(operation, std::move(first));
}

// In two steps, since the power of two itself may be out of range.
void translate_scale(Translator& t, const Operation& operation) {
  const Reals x = reals_in(t, operation.id(0));
  const ExponentField field(x[0].bits);
  define_each(t, operation, [&](size_t i) {
    Scalar exponent = t.ptx.resized(t.value(operation.id(1)).at(i), t.types.of(operation.id(1)).scalar(), 32, true);
    exponent = t.ptx.word("max.s32", {exponent, std::to_string(2 - 2 * field.bias)});
    exponent = t.ptx.word("min.s32", {exponent, std::to_string(2 * field.bias)});
    const Scalar half = t.ptx.word("shr.s32", {exponent, "1"});
    Real result = x[i];
    for (const Scalar& step : {half, t.ptx.word("sub.s32", {exponent, half})}) {
      result = result * field.replace(result.constant(1), t.ptx.word("add.s32", {step, std::to_string(field.bias)}));
    }
    return result;
  });
}

constexpr auto kLibraryRules = std::to_array<Rule>({
    {"Atan2", translate_angle},
    {"Atan", map_components<arc_tangent>},
    {"Asin", map_components<arc_sine>},
    {"Acos", map_components<arc_cosine>},
    {"Sinh", map_components<hyperbolic_sine>},
    {"Cosh", map_components<hyperbolic_cosine>},
    {"Asinh", map_components<area_sine>},
    {"Acosh", map_components<area_cosine>},
    {"Atanh", map_components<area_tangent>},
    {"OpDot OpVectorTimesMatrix OpMatrixTimesVector OpMatrixTimesMatrix OpOuterProduct", translate_product},
    {"Length Distance Normalize", translate_length},
    {"Cross", translate_cross},
    {"FaceForward", translate_face_forward},
    {"Reflect", translate_reflect},
    {"Refract", translate_refract},
    {"Determinant MatrixInverse", translate_determinant},
    {"Modf ModfStruct", translate_split<split_fraction>},
    {"Frexp FrexpStruct", translate_split<split_exponent>},
    {"Ldexp", translate_scale},
});

}  // namespace

std::span<const Rule> library_rules() { return kLibraryRules; }

}  // namespace warpline::isa::spirv
