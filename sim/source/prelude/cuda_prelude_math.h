// The device's mathematics: over each function's whole range, to about 4e-7 of the result in float and 1e-13 in double.
// So it is not bit for bit NVIDIA's.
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
  // The largest steps come last, so that a subnormal result is rounded once.
  const int last = max(-1000, min(1000, exponent)), middle = max(-1000, min(1000, exponent - last));
  return x * power(exponent - last - middle) * power(middle) * power(last);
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

// The bits of 2/pi, from 63 places before the point.
static __device__ const unsigned long long kTwoOverPi[]{
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

// A large x as `quarters` times pi/2, plus the result (Payne and Hanek). Only 192 bits of 2/pi matter to each x: those
// before them make whole turns.
WARPLINE_DEVICE double reduce_large(double x, int& quarters) {
  using Word = unsigned long long;
  const Word bits = __double_as_longlong(x), significand = bits << 12 >> 12 | Word{1} << 52;
  const int first = (int)(bits >> 52 & 0x7FF) - 1013;
  const auto word = [&](int n) {
    return kTwoOverPi[first / 64 + n] << first % 64 | kTwoOverPi[first / 64 + n + 1] >> 1 >> (63 - first % 64);
  };
  const Word carried = __umul64hi(significand, word(2)), low = significand * word(1) + carried;
  const Word high = significand * word(0) + __umul64hi(significand, word(1)) + (low < carried);
  const double rest = fma((double)(low << 2), 0x1p-64, (double)(long long)(high << 2 | low >> 62)) * (0x1p-65 * kPi);
  quarters = (int)((high + (Word{1} << 61)) >> 62) * (x < 0 ? -1 : 1);
  return isfinite(x) ? x < 0 ? -rest : rest : kNan;
}

// The sine of x + quarters * pi/2.
template <class T>
WARPLINE_DEVICE T sine(T x, int quarters) {
  const T n = rint(x * (T)(2 / kPi));
  int whole = sizeof(T) == 4 ? __float2int_rn(n) : __double2int_rn(n);
  T r;
  if (!(fabs(x) < (T)(sizeof(T) == 4 ? 1e5 : 1e9))) {
    r = reduce_large(x, whole);
  } else if (sizeof(T) == 4) {
    r = fmaf(n, 1.71512451e-15f, fmaf(n, 4.37113883e-8f, fmaf(n, -1.57079637f, x)));
  } else {
    r = fma(n, (T)1.4973849048591698e-33, fma(n, (T)-6.123233995736766e-17, fma(n, (T)(-kPi / 2), x)));
  }
  if (quarters == 0 && x == 0) return x;
  quarters += whole;
  constexpr int kTerms = sizeof(T) == 4 ? 4 : 8;
  const T value = quarters & 1 ? series<kTerms>(r * r, [](int k) { return -1.0 / ((2 * k - 1) * 2 * k); })
                               : r * series<kTerms>(r * r, [](int k) { return -1.0 / (2 * k * (2 * k + 1)); });
  return quarters & 2 ? -value : value;
}

WARPLINE_DEVICE double atan(double x) {
  if (fabs(x) < 1e-9) return x;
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
    // The logarithm as high + low: y magnifies its error up to 700 times.
    const double m = split(base, exponent), s = (m - 1) / (m + 1);
    const double s_rest = fma(-s, m - 1, fma(-2.0, s, m - 1)) / (m + 1);
    const double tail = 2 * s_rest + 2 * s * s * s / 3 * series<10>(s * s, [](int n) { return (2.0 * n + 1) / (2 * n + 3); });
    const double high = fma((double)exponent, kLn2, 2 * s + tail);
    const double low = fma((double)exponent, kLn2, -high) + 2 * s + tail + exponent * kLn2Rest;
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

// By the series whose terms are all positive.
WARPLINE_DEVICE double small_erf(double x) {
  return 1.1283791670955126 * x * exp(-x * x) * series<26>(x * x, [](int n) { return 2.0 / (2 * n + 1); });
}

WARPLINE_DEVICE double sinpi(double x) {
  const double whole = rint(x), value = sine((x - whole) * kPi, 0);
  return value == 0 ? copysign(0.0, x) : whole / 2 == trunc(whole / 2) ? value : -value;
}

// Exact where the root is.
WARPLINE_DEVICE double cbrt(double x) {
  const double root = copysign(pow(fabs(x), 1.0 / 3), x);
  return x == 0 || !isfinite(x) ? x : root + (x / (root * root) - root) / 3;
}

// The squares are scaled, so that they neither overflow nor vanish.
WARPLINE_DEVICE double norm(double a, double b, double c = 0, double d = 0) {
  const double largest = fmax(fmax(fabs(a), fabs(b)), fmax(fabs(c), fabs(d)));
  const double by = largest > 0x1p500 ? 0x1p-600 : largest < 0x1p-500 ? 0x1p600 : 1;
  a *= by, b *= by, c *= by, d *= by;
  return isinf(largest) ? largest : sqrt(fma(a, a, fma(b, b, fma(c, c, d * d)))) / by;
}

WARPLINE_DEVICE double frexp(double x, int* exponent) {
  *exponent = 0;
  if (x == 0 || !isfinite(x)) return x;
  const double m = split(fabs(x), *exponent);
  *exponent += m >= 1;
  return copysign(m >= 1 ? m / 2 : m, x);
}

// `quotient` gets its sign and its last three bits.
WARPLINE_DEVICE double remquo(double x, double y, int* quotient) {
  const double size = fabs(y);
  double rest = fmod(fabs(x), 8 * size);
  int whole = 0;
  for (int bit = 4; bit; bit /= 2) {
    if (rest >= bit * size) rest -= bit * size, whole += bit;
  }
  if (rest > size - rest || (rest == size - rest && whole % 2)) rest -= size, ++whole;
  *quotient = signbit(x) == signbit(y) ? whole % 8 : -(whole % 8);
  return signbit(x) ? -rest : rest;
}

template <class T, class Bits>
WARPLINE_DEVICE T next_after(T x, T to) {
  if (x != x || to != to || x == to) return x != x ? x : to;
  if (x == 0) return copysign(__warpline_bits<T>(Bits{1}), to);
  return __warpline_bits<T>(__warpline_bits<Bits>(x) + ((x < to) == (x > 0) ? 1 : -1));
}

// What Stirling's formula lacks of the logarithm of the gamma function, for x from 12 up.
WARPLINE_DEVICE double stirling_rest(double x) {
  const double t = 1 / x / x;
  return (1.0 / 12 + t * (-1.0 / 360 + t * (1.0 / 1260 + t * (-1.0 / 1680 + t * (1.0 / 1188 - t * (691.0 / 360360)))))) / x;
}
// The gamma function of x > 0, times a factor that may keep it from overflowing.
WARPLINE_DEVICE double scaled_gamma(double x, double factor) {
  if (x > 200) return factor * kInfinity;
  for (; x < 12; ++x) factor /= x;
  const double root = pow(x, x / 2 - 0.25);
  return root * exp(-x) * exp(stirling_rest(x)) * 2.5066282746310007 * factor * root;
}
WARPLINE_DEVICE double tgamma(double x) {
  if (fabs(x) < 1e-17) return 1 / x;
  if (x != trunc(x) || x > 23) return x > 0 ? scaled_gamma(x, 1) : 0x1p-200 / scaled_gamma(-x, 0x1p-200 * -x * sinpi(x) / kPi);
  double product = x > 0 ? 1 : kNan;
  while (x > 2) product *= --x;
  return product;
}
// Near its zeros it is accurate only to 10^-14 in all.
WARPLINE_DEVICE double lgamma(double x) {
  const double size = fabs(x);
  if (x == trunc(x) && (x <= 0 || isinf(x))) return kInfinity;
  if (size < 1e-17) return -log(size);
  if (size < 12) return log(fabs(tgamma(x)));
  const double of_size = (size - 0.5) * (log(size) - 1) + 0.4189385332046727 + stirling_rest(size);
  return x > 0 ? of_size : log(kPi / fabs(x * sinpi(x))) - of_size;
}

// erfc(x) * exp(x * x), for x from 1.5 up.
WARPLINE_DEVICE double large_erfcx(double x) {
  double fraction = x;
  for (int n = 8 + (int)(200 / (x * x)); n > 0; --n) fraction = x + 0.5 * n / fraction;
  return 0.5641895835477563 / fraction;
}
WARPLINE_DEVICE double large_erfc(double x) { return x > 28 ? 0 : exp(-x * x, -fma(x, x, -x * x)) * large_erfcx(x); }
WARPLINE_DEVICE double erfcx(double x) {
  if (x > 1.5) return large_erfcx(x);
  return exp(x * x, fma(x, x, -x * x)) * (x < -1.5 ? 2 - large_erfc(-x) : 1 - small_erf(x));
}

// The x with erf(x) = y and erfc(|x|) = tail, by Newton's method on whichever of them is the smaller.
WARPLINE_DEVICE double inverse_erf(double y, double tail) {
  if (!(tail > 0)) return tail == 0 ? y * kInfinity : kNan;
  double x = tail > 0.5 ? fabs(y) * 0.886226925452758 : sqrt(-log(tail));
  for (int step = 0; step < 6; ++step) {
    const double error = tail > 0.5 ? (fabs(y) - small_erf(x)) * exp(x * x) : (log(erfcx(x)) - x * x - log(tail)) * erfcx(x);
    x += error * 0.886226925452758;
  }
  return copysign(x, y);
}

}  // namespace __warpline

WARPLINE_UNARY(exp, __warpline::exp(x), __warpline::exp(x))
WARPLINE_UNARY(exp2, __nvvm_ex2_approx_f(x),
               fabs(x) < 2000 ? __warpline::scale(__warpline::exp((x - rint(x)) * __warpline::kLn2), rint(x)) : exp(x))
WARPLINE_IN_DOUBLE(exp10, __warpline::pow(10, x))
WARPLINE_IN_DOUBLE(expm1, fabs(x) < 0.34 ? __warpline::small_expm1(x) : exp(x) - 1)
WARPLINE_UNARY(log, __warpline::log(x), __warpline::log(x))
WARPLINE_UNARY(log2, __warpline::log(x, __warpline::kLn2), __warpline::log(x, __warpline::kLn2))
WARPLINE_UNARY(log10, __warpline::log(x, __warpline::kLn10), __warpline::log(x, __warpline::kLn10))
WARPLINE_IN_DOUBLE(log1p, 1 + x == 1 || x == __warpline::kInfinity ? x : log(1 + x) * (x / (1 + x - 1)))
WARPLINE_UNARY(sin, __warpline::sine(x, 0), __warpline::sine(x, 0))
WARPLINE_UNARY(cos, __warpline::sine(x, 1), __warpline::sine(x, 1))
WARPLINE_UNARY(tan, sinf(x) / cosf(x), sin(x) / cos(x))
WARPLINE_IN_DOUBLE(sinpi, __warpline::sinpi(x))
WARPLINE_IN_DOUBLE(cospi, sinpi(0.5 - fabs(x - 2 * rint(x / 2))))
WARPLINE_IN_DOUBLE(atan, __warpline::atan(x))
WARPLINE_IN_DOUBLE(asin, __warpline::atan2(x, sqrt((1 - x) * (1 + x))))
WARPLINE_IN_DOUBLE(acos, __warpline::atan2(sqrt((1 - x) * (1 + x)), x))
WARPLINE_IN_DOUBLE(sinh, fabs(x) > 700 ? copysign(exp(fabs(x) / 2) / 2, x) * exp(fabs(x) / 2) : (expm1(x) - expm1(-x)) / 2)
WARPLINE_IN_DOUBLE(cosh, fabs(x) > 700 ? sinh(fabs(x)) : (exp(x) + exp(-x)) / 2)
WARPLINE_UNARY(tanh, fabsf(x) < 0.55f ? (float)tanh((double)x) : copysignf(1 - 2 / (expf(2 * fabsf(x)) + 1), x),
               copysign(-expm1(-2 * fabs(x)) / (expm1(-2 * fabs(x)) + 2), x))
WARPLINE_IN_DOUBLE(asinh, copysign(fabs(x) > 1e9 ? log(fabs(x)) + __warpline::kLn2 : log1p(fabs(x) + x * x / (1 + sqrt(1 + x * x))), x))
WARPLINE_IN_DOUBLE(acosh, x < 1 ? __warpline::kNan : x > 1e9 ? log(x) + __warpline::kLn2 : log1p(x - 1 + sqrt((x - 1) * (x + 1))))
WARPLINE_IN_DOUBLE(atanh, fabs(x) > 1 ? __warpline::kNan : copysign(log1p(2 * fabs(x) / (1 - fabs(x))) / 2, x))
WARPLINE_IN_DOUBLE(erf, fabs(x) > 1.5 ? copysign(1 - __warpline::large_erfc(fabs(x)), x) : __warpline::small_erf(x))
WARPLINE_IN_DOUBLE(erfc, x > 1.5 ? __warpline::large_erfc(x) : 1 - erf(x))
WARPLINE_IN_DOUBLE(erfcx, __warpline::erfcx(x))
WARPLINE_IN_DOUBLE(erfinv, __warpline::inverse_erf(x, 1 - fabs(x)))
WARPLINE_IN_DOUBLE(erfcinv, __warpline::inverse_erf(1 - x, x > 1 ? 2 - x : x))
WARPLINE_IN_DOUBLE(normcdf, x < -3 ? __warpline::exp(-x * x / 2, -fma(x, x, -x * x) / 2) * erfcx(x * -0.7071067811865476) / 2
                                   : erfc(x * -0.7071067811865476) / 2)
WARPLINE_IN_DOUBLE(normcdfinv, -1.4142135623730951 * erfcinv(2 * x))
WARPLINE_IN_DOUBLE(tgamma, __warpline::tgamma(x))
WARPLINE_IN_DOUBLE(lgamma, __warpline::lgamma(x))
WARPLINE_IN_DOUBLE(cbrt, __warpline::cbrt(x))
WARPLINE_IN_DOUBLE(rcbrt, 1 / cbrt(x))
WARPLINE_BINARY(pow, y == 2 ? x * x : (float)__warpline::pow(x, y), __warpline::pow(x, y))
WARPLINE_BINARY(atan2, __warpline::atan2(x, y), __warpline::atan2(x, y))
WARPLINE_BINARY(fmod, __warpline::fmod(x, y), __warpline::fmod(x, y))
WARPLINE_BINARY(hypot, isinf(x) || isinf(y) ? __warpline::kInfinity : sqrt((double)x * x + (double)y * y), __warpline::norm(x, y))
WARPLINE_BINARY(rhypot, 1 / __warpline::norm(x, y), 1 / __warpline::norm(x, y))
WARPLINE_BINARY(nextafter, (__warpline::next_after<float, int>(x, y)), (__warpline::next_after<double, long long>(x, y)))
WARPLINE_DEVICE float pow(float x, int y) { return __warpline::pow(x, y); }

// Each defines its functions for T, with a suffix to their names.
#define WARPLINE_SEVERAL_VALUES(T, f)                                                                                \
  WARPLINE_DEVICE T ldexp##f(T x, int exponent) { return __warpline::scale(x, exponent); }                           \
  WARPLINE_DEVICE T scalbn##f(T x, int exponent) { return __warpline::scale(x, exponent); }                          \
  WARPLINE_DEVICE T frexp##f(T x, int* exponent) { return __warpline::frexp(x, exponent); }                          \
  WARPLINE_DEVICE T modf##f(T x, T* whole) { *whole = trunc(x); return copysign(isinf(x) ? (T)0 : x - *whole, x); }  \
  WARPLINE_DEVICE T remquo##f(T x, T y, int* quotient) { return __warpline::remquo(x, y, quotient); }                \
  WARPLINE_DEVICE T remainder##f(T x, T y) { int quotient; return __warpline::remquo(x, y, &quotient); }             \
  WARPLINE_DEVICE int ilogb##f(T x) {                                                                                \
    int exponent; __warpline::frexp(x, &exponent);                                                                   \
    return isinf(x) ? __INT_MAX__ : x == 0 || isnan(x) ? -__INT_MAX__ - 1 : exponent - 1; }                          \
  WARPLINE_DEVICE T logb##f(T x) { return x == 0 ? (T)-__warpline::kInfinity : isfinite(x) ? (T)ilogb##f(x) : x * x; } \
  WARPLINE_DEVICE long long llrint##f(T x) { return rint(x); }                                                       \
  WARPLINE_DEVICE long long llround##f(T x) { return round(x); }                                                     \
  WARPLINE_DEVICE T norm3d##f(T a, T b, T c) { return __warpline::norm(a, b, c); }                                   \
  WARPLINE_DEVICE T norm4d##f(T a, T b, T c, T d) { return __warpline::norm(a, b, c, d); }                           \
  WARPLINE_DEVICE T rnorm3d##f(T a, T b, T c) { return 1 / __warpline::norm(a, b, c); }                              \
  WARPLINE_DEVICE T rnorm4d##f(T a, T b, T c, T d) { return 1 / __warpline::norm(a, b, c, d); }                      \
  WARPLINE_DEVICE void sincos##f(T x, T* sine, T* cosine) { *sine = sin(x), *cosine = cos(x); }                      \
  WARPLINE_DEVICE void sincospi##f(T x, T* sine, T* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
WARPLINE_SEVERAL_VALUES(double, ) WARPLINE_SEVERAL_VALUES(float, ) WARPLINE_SEVERAL_VALUES(float, f)
WARPLINE_DEVICE double nan(const char*) { return __warpline::kNan; }
WARPLINE_DEVICE float nanf(const char*) { return __warpline::kNan; }
