// The device's mathematics: to about 4e-7 of the result in float and 1e-13 in double, so not bit for bit NVIDIA's.
#pragma once
// clang-format off

#define WARPLINE_MIN_MAX(Result, A, B)                                             \
  WARPLINE_ANYWHERE Result min(A a, B b) { return (Result)b < (Result)a ? b : a; } \
  WARPLINE_ANYWHERE Result max(A a, B b) { return (Result)a < (Result)b ? b : a; }
#define WARPLINE_INTEGERS(T)                                                          \
  WARPLINE_MIN_MAX(T, T, T) WARPLINE_MIN_MAX(unsigned T, unsigned T, unsigned T)      \
  WARPLINE_MIN_MAX(unsigned T, T, unsigned T) WARPLINE_MIN_MAX(unsigned T, unsigned T, T) \
  WARPLINE_DEVICE T abs(T x) { return x < 0 ? -x : x; }
WARPLINE_INTEGERS(int)
WARPLINE_INTEGERS(long)
WARPLINE_INTEGERS(long long)
WARPLINE_DEVICE long labs(long x) { return abs(x); }
WARPLINE_DEVICE long long llabs(long long x) { return abs(x); }
WARPLINE_ANYWHERE float min(float a, float b) { return __builtin_fminf(a, b); }
WARPLINE_ANYWHERE float max(float a, float b) { return __builtin_fmaxf(a, b); }
#define WARPLINE_DOUBLE_MIN_MAX(A, B)                                     \
  WARPLINE_ANYWHERE double min(A a, B b) { return __builtin_fmin(a, b); } \
  WARPLINE_ANYWHERE double max(A a, B b) { return __builtin_fmax(a, b); }
WARPLINE_DOUBLE_MIN_MAX(double, double) WARPLINE_DOUBLE_MIN_MAX(float, double) WARPLINE_DOUBLE_MIN_MAX(double, float)

// Each defines name(double), name(float) and namef(float), and takes integers as doubles.
#define WARPLINE_UNARY(name, for_float, for_double)              \
  WARPLINE_DEVICE double name(double x) { return for_double; }   \
  WARPLINE_DEVICE float name##f(float x) { return for_float; }   \
  WARPLINE_DEVICE float name(float x) { return name##f(x); }     \
  WARPLINE_DEVICE double name(int x) { return name((double)x); } \
  WARPLINE_DEVICE double name(unsigned x) { return name((double)x); }
#define WARPLINE_BINARY(name, for_float, for_double)                       \
  WARPLINE_DEVICE double name(double x, double y) { return for_double; }   \
  WARPLINE_DEVICE float name##f(float x, float y) { return for_float; }    \
  WARPLINE_DEVICE float name(float x, float y) { return name##f(x, y); }   \
  template <class X, class Y, class = decltype(X() * 1.0 + Y() * 1.0)>     \
  WARPLINE_DEVICE double name(X x, Y y) { return name((double)x, (double)y); }
#define WARPLINE_BUILTIN(name) WARPLINE_UNARY(name, __builtin_##name##f(x), __builtin_##name(x))
#define WARPLINE_IN_DOUBLE(name, expression) WARPLINE_UNARY(name, name((double)x), expression)

WARPLINE_BUILTIN(fabs) WARPLINE_BUILTIN(floor) WARPLINE_BUILTIN(ceil) WARPLINE_BUILTIN(trunc)
WARPLINE_BUILTIN(rint) WARPLINE_BUILTIN(nearbyint) WARPLINE_BUILTIN(round)
WARPLINE_UNARY(sqrt, __nvvm_sqrt_rn_f(x), __nvvm_sqrt_rn_d(x))
WARPLINE_UNARY(rsqrt, __nvvm_rsqrt_approx_f(x), 1 / sqrt(x))
WARPLINE_BINARY(fmin, __builtin_fminf(x, y), __builtin_fmin(x, y))
WARPLINE_BINARY(fmax, __builtin_fmaxf(x, y), __builtin_fmax(x, y))
WARPLINE_BINARY(copysign, __builtin_copysignf(x, y), __builtin_copysign(x, y))
WARPLINE_BINARY(fdim, x <= y ? 0 : x - y, x <= y ? 0 : x - y)
WARPLINE_DEVICE float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WARPLINE_DEVICE float fma(float a, float b, float c) { return fmaf(a, b, c); }
WARPLINE_DEVICE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
#define WARPLINE_CLASSIFY(T)                                           \
  WARPLINE_DEVICE T abs(T x) { return fabs(x); }                       \
  WARPLINE_DEVICE bool isnan(T x) { return __builtin_isnan(x); }       \
  WARPLINE_DEVICE bool isinf(T x) { return __builtin_isinf(x); }       \
  WARPLINE_DEVICE bool isfinite(T x) { return __builtin_isfinite(x); } \
  WARPLINE_DEVICE bool signbit(T x) { return __builtin_signbit(x); }   \
  WARPLINE_DEVICE long lrint(T x) { return rint(x); }                  \
  WARPLINE_DEVICE long lround(T x) { return round(x); }
WARPLINE_CLASSIFY(float)
WARPLINE_CLASSIFY(double)
WARPLINE_DEVICE long lrintf(float x) { return lrint(x); }
WARPLINE_DEVICE long lroundf(float x) { return lround(x); }

WARPLINE_DEVICE float __expf(float x) { return __nvvm_ex2_approx_f(x * 1.44269504f); }
WARPLINE_DEVICE float __exp10f(float x) { return __nvvm_ex2_approx_f(x * 3.32192809f); }
WARPLINE_DEVICE float __log2f(float x) { return __nvvm_lg2_approx_f(x); }
WARPLINE_DEVICE float __logf(float x) { return __log2f(x) * 0.693147181f; }
WARPLINE_DEVICE float __log10f(float x) { return __log2f(x) * 0.301029996f; }
WARPLINE_DEVICE float __powf(float x, float y) { return __nvvm_ex2_approx_f(y * __log2f(x)); }
WARPLINE_DEVICE float __sinf(float x) { return __nvvm_sin_approx_f(x); }
WARPLINE_DEVICE float __cosf(float x) { return __nvvm_cos_approx_f(x); }
WARPLINE_DEVICE float __fdividef(float x, float y) { return __nvvm_div_approx_f(x, y); }
WARPLINE_DEVICE float fdividef(float x, float y) { return x / y; }
WARPLINE_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
WARPLINE_DEVICE void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
WARPLINE_DEVICE float __saturatef(float x) { return __nvvm_saturate_f(x); }

namespace __warpline {

constexpr double kPi = 3.141592653589793, kLn2 = 0.6931471805599453, kLn10 = 2.302585092994046;
constexpr double kLn2Rest = 2.3190468138462996e-17, kInfinity = __builtin_inf(), kNan = __builtin_nan("");

// 1 + x*ratio(1) * (1 + x*ratio(2) * (...)): a Taylor series, with its coefficients worked out by the compiler.
template <int kTerms, class T, class Ratio>
WARPLINE_DEVICE T series(T x, Ratio ratio) {
  double coefficients[kTerms + 1] = {1};
#pragma unroll
  for (int n = 1; n <= kTerms; ++n) coefficients[n] = coefficients[n - 1] * ratio(n);
  T sum = coefficients[kTerms];
#pragma unroll
  for (int n = kTerms - 1; n >= 0; --n) sum = fma(sum, x, (T)coefficients[n]);
  return sum;
}

WARPLINE_DEVICE double scale(double x, int exponent) {
  exponent = max(-3000, min(3000, exponent));
  const auto power = [](int n) { return __hiloint2double((n + 1023) << 20, 0); };
  return x * power(exponent / 3) * power(exponent / 3) * power(exponent - exponent / 3 * 2);
}

// For |x| up to ln(2)/2.
WARPLINE_DEVICE double small_expm1(double x) { return x * series<12>(x, [](int n) { return 1.0 / (n + 1); }); }

// e to the power of x + rest, where rest is tiny.
WARPLINE_DEVICE double exp(double x, double rest = 0) {
  if (!(fabs(x) < 800)) return x < 0 ? 0 : x * kInfinity;
  const double n = rint(x / kLn2);
  return scale(1 + small_expm1(fma(-n, kLn2Rest, fma(-n, kLn2, x)) + rest), n);
}

WARPLINE_DEVICE float exp(float x) {
  x = x < -110 ? -110 : x > 90 ? 90 : x;
  const float n = rintf(x * 1.44269504f), half = truncf(n * 0.5f);
  const float fraction = fmaf(x, 1.92596303e-8f, fmaf(x, 1.44269502f, -n));
  return __nvvm_ex2_approx_f(fraction) * __int_as_float(((int)half + 127) << 23) * __int_as_float(((int)(n - half) + 127) << 23);
}

// x as a number between sqrt(1/2) and sqrt(2), times 2 to the power of `exponent`.
WARPLINE_DEVICE double split(double x, int& exponent) {
  const int lift = x < 0x1p-1000 ? 60 : 0, high = __double2hiint(x *= lift ? 0x1p60 : 1);
  exponent = (high - 0x3FE6A09E) >> 20;
  x = __hiloint2double(high - exponent * (1 << 20), __double2loint(x));
  exponent -= lift;
  return x;
}
WARPLINE_DEVICE float split(float x, int& exponent) {
  const int lift = x < 0x1p-120f ? 30 : 0, bits = __float_as_int(x * (lift ? 0x1p30f : 1));
  const int power = (bits - 0x3F3504F3) >> 23;
  exponent = power - lift;
  return __int_as_float(bits - power * (1 << 23));
}

// The logarithm of x, to the base whose own natural logarithm is given.
template <class T>
WARPLINE_DEVICE T log(T x, double of_base = 1) {
  int exponent;
  const T m = split(x, exponent), s = (m - 1) / (m + 1);
  const T near_one = 2 * s * series<sizeof(T) == 4 ? 4 : 10>(s * s, [](int n) { return (2.0 * n - 1) / (2 * n + 1); });
  const T result = fma((T)exponent, (T)(kLn2 / of_base), near_one * (T)(1 / of_base));
  return x > 0 && x < (T)kInfinity ? result : x == 0 ? (T)-kInfinity : x > 0 ? x : (T)kNan;
}

// The sine of x + quarters * pi/2. Accurate up to about 10^9.
template <class T>
WARPLINE_DEVICE T sine(T x, int quarters) {
  T n = rint(x * (T)(2 / kPi)), r;
  if (sizeof(T) == 4 && fabs(x) < 1e5f) {
    r = fmaf(n, 1.71512451e-15f, fmaf(n, 4.37113883e-8f, fmaf(n, -1.57079637f, x)));
  } else {
    const double whole = rint(x * (2 / kPi));
    r = fma(whole, 1.4973849048591698e-33, fma(whole, -6.123233995736766e-17, fma(whole, -kPi / 2, (double)x)));
    n = (long long)whole & 3;
  }
  quarters += (int)n;
  constexpr int kTerms = sizeof(T) == 4 ? 4 : 8;
  const T value = quarters & 1 ? series<kTerms>(r * r, [](int k) { return -1.0 / ((2 * k - 1) * 2 * k); })
                               : r * series<kTerms>(r * r, [](int k) { return -1.0 / (2 * k * (2 * k + 1)); });
  return quarters & 2 ? -value : value;
}

WARPLINE_DEVICE double atan(double x) {
  double t = fabs(x) > 1 ? 1 / fabs(x) : fabs(x);
  for (int halving = 0; halving < 2; ++halving) t /= 1 + sqrt(fma(t, t, 1.0));
  t = 4 * t * series<11>(t * t, [](int n) { return -(2.0 * n - 1) / (2 * n + 1); });
  return copysign(fabs(x) > 1 ? kPi / 2 - t : t, x);
}

WARPLINE_DEVICE double atan2(double y, double x) {
  const double ratio = y == 0 && x == x ? 0 : isinf(x) && isinf(y) ? 1 : fabs(y / x);
  return copysign(signbit(x) ? kPi - atan(ratio) : atan(ratio), y);
}

WARPLINE_DEVICE double pow(double x, double y) {
  if (y == 0 || x == 1 || (x == -1 && isinf(y))) return 1;
  const bool is_whole = y == trunc(y), is_odd = is_whole && y / 2 != trunc(y / 2);
  if (x < 0 && !is_whole && !isinf(x)) return kNan;
  double result = 1, base = fabs(x);
  if (is_whole && y > 0 && y <= 32) {  // exact where it can be
    for (int n = y; n; n >>= 1, base *= base) result *= n & 1 ? base : 1;
  } else {
    int exponent;
    const double near_one = log(split(base, exponent)), high = fma((double)exponent, kLn2, near_one);
    const double low = fma((double)exponent, kLn2, -high) + near_one + exponent * kLn2Rest;
    result = base > 0 && isfinite(base) ? exp(y * high, fma(y, high, -y * high) + y * low) : exp(y * log(base));
  }
  return is_odd ? copysign(result, x) : result;
}

WARPLINE_DEVICE double fmod(double x, double y) {
  double rest = fabs(x), step = y = fabs(y);
  if (!isfinite(x) || !(y > 0)) return kNan;
  while (step <= rest / 2) step *= 2;
  for (; step >= y && rest >= y; step /= 2) rest -= rest >= step ? step : 0;
  return copysign(rest, x);
}

// For small x by the series whose terms are all positive, and for large x by the continued fraction.
WARPLINE_DEVICE double small_erf(double x) {
  return 1.1283791670955126 * x * exp(-x * x) * series<26>(x * x, [](int n) { return 2.0 / (2 * n + 1); });
}
WARPLINE_DEVICE double large_erfc(double x) {
  if (x > 28) return 0;
  double fraction = x;
  for (int n = 8 + (int)(200 / (x * x)); n > 0; --n) fraction = x + 0.5 * n / fraction;
  return 0.5641895835477563 * exp(-x * x, -fma(x, x, -x * x)) / fraction;
}

}  // namespace __warpline

WARPLINE_UNARY(exp, __warpline::exp(x), __warpline::exp(x))
WARPLINE_UNARY(exp2, __nvvm_ex2_approx_f(x), __warpline::pow(2, x))
WARPLINE_IN_DOUBLE(exp10, __warpline::pow(10, x))
WARPLINE_IN_DOUBLE(expm1, fabs(x) < 0.34 ? __warpline::small_expm1(x) : exp(x) - 1)
WARPLINE_UNARY(log, __warpline::log(x), __warpline::log(x))
WARPLINE_UNARY(log2, __warpline::log(x, __warpline::kLn2), __warpline::log(x, __warpline::kLn2))
WARPLINE_UNARY(log10, __warpline::log(x, __warpline::kLn10), __warpline::log(x, __warpline::kLn10))
WARPLINE_IN_DOUBLE(log1p, 1 + x == 1 || x == __warpline::kInfinity ? x : log(1 + x) * (x / (1 + x - 1)))
WARPLINE_UNARY(sin, __warpline::sine(x, 0), __warpline::sine(x, 0))
WARPLINE_UNARY(cos, __warpline::sine(x, 1), __warpline::sine(x, 1))
WARPLINE_UNARY(tan, sinf(x) / cosf(x), sin(x) / cos(x))
WARPLINE_IN_DOUBLE(sinpi, sin((x - rint(x)) * __warpline::kPi) * ((long long)rint(x) & 1 ? -1 : 1))
WARPLINE_IN_DOUBLE(cospi, sinpi(0.5 - fabs(x - 2 * rint(x / 2))))
WARPLINE_IN_DOUBLE(atan, __warpline::atan(x))
WARPLINE_IN_DOUBLE(asin, __warpline::atan2(x, sqrt((1 - x) * (1 + x))))
WARPLINE_IN_DOUBLE(acos, __warpline::atan2(sqrt((1 - x) * (1 + x)), x))
WARPLINE_IN_DOUBLE(sinh, (expm1(x) - expm1(-x)) / 2)
WARPLINE_IN_DOUBLE(cosh, (exp(x) + exp(-x)) / 2)
WARPLINE_UNARY(tanh, fabsf(x) < 0.55f ? (float)tanh((double)x) : copysignf(1 - 2 / (expf(2 * fabsf(x)) + 1), x),
               copysign(-expm1(-2 * fabs(x)) / (expm1(-2 * fabs(x)) + 2), x))
WARPLINE_IN_DOUBLE(asinh, copysign(fabs(x) > 1e9 ? log(fabs(x)) + __warpline::kLn2 : log1p(fabs(x) + x * x / (1 + sqrt(1 + x * x))), x))
WARPLINE_IN_DOUBLE(acosh, x > 1e9 ? log(x) + __warpline::kLn2 : log1p(x - 1 + sqrt((x - 1) * (x + 1))))
WARPLINE_IN_DOUBLE(atanh, copysign(log1p(2 * fabs(x) / (1 - fabs(x))) / 2, x))
WARPLINE_IN_DOUBLE(erf, fabs(x) > 1.5 ? copysign(1 - __warpline::large_erfc(fabs(x)), x) : __warpline::small_erf(x))
WARPLINE_IN_DOUBLE(erfc, x > 1.5 ? __warpline::large_erfc(x) : 1 - erf(x))
WARPLINE_IN_DOUBLE(normcdf, erfc(x * -0.7071067811865476) / 2)
WARPLINE_IN_DOUBLE(cbrt, copysign(__warpline::pow(fabs(x), 1.0 / 3), x))
WARPLINE_BINARY(pow, y == 2 ? x * x : (float)__warpline::pow(x, y), __warpline::pow(x, y))
WARPLINE_BINARY(atan2, __warpline::atan2(x, y), __warpline::atan2(x, y))
WARPLINE_BINARY(fmod, __warpline::fmod(x, y), __warpline::fmod(x, y))
WARPLINE_BINARY(hypot, sqrt((double)x * x + (double)y * y),
                fmax(fabs(x), fabs(y)) > 0x1p500 ? 0x1p600 * sqrt(pow(x * 0x1p-600, 2) + pow(y * 0x1p-600, 2)) : sqrt(fma(x, x, y * y)))
WARPLINE_DEVICE float pow(float x, int y) { return powf(x, y); }
WARPLINE_DEVICE double ldexp(double x, int exponent) { return __warpline::scale(x, exponent); }
WARPLINE_DEVICE float ldexpf(float x, int exponent) { return __warpline::scale(x, exponent); }
WARPLINE_DEVICE void sincos(double x, double* sine, double* cosine) { *sine = sin(x), *cosine = cos(x); }
WARPLINE_DEVICE void sincosf(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }
