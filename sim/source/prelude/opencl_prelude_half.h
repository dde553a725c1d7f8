// The built-in functions of cl_khr_fp16, which libclc lacks. Most are computed in float.
// clang-format off
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

WARPLINE_HELPER float warpline_wide(half x) { return x; }
WARPLINE_HELPER half warpline_narrow(float x) { return x; }
WARPLINE_HELPER int warpline_truth(int holds) { return holds; }
#define WARPLINE_CHANGES(N, unused)                                                                   \
  WARPLINE_HELPER float##N warpline_wide(half##N x) { return __builtin_convertvector(x, float##N); }  \
  WARPLINE_HELPER half##N warpline_narrow(float##N x) { return __builtin_convertvector(x, half##N); } \
  WARPLINE_HELPER short##N warpline_truth(int##N holds) { return convert_short##N(holds); }
WARPLINE_VECTORS(WARPLINE_CHANGES, )
#define WARPLINE_W warpline_wide
#define WARPLINE_TRUTH(N) __typeof__(warpline_truth((int##N)0))

#define WARPLINE_1(N, name) WARPLINE_BUILTIN half##N name(half##N x) { return warpline_narrow(name(WARPLINE_W(x))); }
#define WARPLINE_2(N, name) \
  WARPLINE_BUILTIN half##N name(half##N x, half##N y) { return warpline_narrow(name(WARPLINE_W(x), WARPLINE_W(y))); }
#define WARPLINE_3(N, name)                                          \
  WARPLINE_BUILTIN half##N name(half##N x, half##N y, half##N z) {   \
    return warpline_narrow(name(WARPLINE_W(x), WARPLINE_W(y), WARPLINE_W(z))); }
#define WARPLINE_WITH_INT(N, name) WARPLINE_BUILTIN half##N name(half##N x, int##N n) { return warpline_narrow(name(WARPLINE_W(x), n)); }
#define WARPLINE_TEST_1(N, name) WARPLINE_BUILTIN WARPLINE_TRUTH(N) name(half##N x) { return warpline_truth(name(WARPLINE_W(x))); }
#define WARPLINE_TEST_2(N, name) \
  WARPLINE_BUILTIN WARPLINE_TRUTH(N) name(half##N x, half##N y) { return warpline_truth(name(WARPLINE_W(x), WARPLINE_W(y))); }
#define WARPLINE_FOUR(X, a, b, c, d) WARPLINE_WIDTHS(X, a) WARPLINE_WIDTHS(X, b) WARPLINE_WIDTHS(X, c) WARPLINE_WIDTHS(X, d)
WARPLINE_FOUR(WARPLINE_1, sin, cos, tan, cbrt) WARPLINE_FOUR(WARPLINE_1, asin, acos, atan, sqrt)
WARPLINE_FOUR(WARPLINE_1, sinh, cosh, tanh, rsqrt) WARPLINE_FOUR(WARPLINE_1, asinh, acosh, atanh, fabs)
WARPLINE_FOUR(WARPLINE_1, sinpi, cospi, tanpi, sign) WARPLINE_FOUR(WARPLINE_1, asinpi, acospi, atanpi, logb)
WARPLINE_FOUR(WARPLINE_1, exp, exp2, exp10, expm1) WARPLINE_FOUR(WARPLINE_1, log, log2, log10, log1p)
WARPLINE_FOUR(WARPLINE_1, erf, erfc, lgamma, tgamma) WARPLINE_FOUR(WARPLINE_1, ceil, floor, rint, round)
WARPLINE_WIDTHS(WARPLINE_1, trunc) WARPLINE_WIDTHS(WARPLINE_1, degrees) WARPLINE_WIDTHS(WARPLINE_1, radians)
WARPLINE_FOUR(WARPLINE_2, min, max, fmin, fmax) WARPLINE_FOUR(WARPLINE_2, minmag, maxmag, fdim, copysign)
WARPLINE_FOUR(WARPLINE_2, pow, powr, atan2, atan2pi) WARPLINE_FOUR(WARPLINE_2, fmod, remainder, hypot, step)
WARPLINE_WIDTHS(WARPLINE_3, clamp) WARPLINE_WIDTHS(WARPLINE_3, mix) WARPLINE_WIDTHS(WARPLINE_3, smoothstep)
WARPLINE_WIDTHS(WARPLINE_WITH_INT, pown) WARPLINE_WIDTHS(WARPLINE_WITH_INT, rootn) WARPLINE_WIDTHS(WARPLINE_WITH_INT, ldexp)
WARPLINE_FOUR(WARPLINE_TEST_1, isinf, isnan, isfinite, signbit)
WARPLINE_FOUR(WARPLINE_TEST_2, isequal, isnotequal, isless, islessequal)
WARPLINE_FOUR(WARPLINE_TEST_2, isgreater, isgreaterequal, isordered, isunordered) WARPLINE_WIDTHS(WARPLINE_TEST_2, islessgreater)

#define WARPLINE_SECOND_RESULT(N, Space, name) \
  WARPLINE_BUILTIN half##N name(half##N x, Space half##N* other) { \
    float##N wide; const float##N result = name(WARPLINE_W(x), &wide); *other = warpline_narrow(wide); return warpline_narrow(result); }
#define WARPLINE_WITH_POINTERS(N, Space)                                                                              \
  WARPLINE_SECOND_RESULT(N, Space, modf) WARPLINE_SECOND_RESULT(N, Space, sincos)                                     \
  WARPLINE_BUILTIN half##N fract(half##N x, Space half##N* whole) {                                                   \
    float##N wide; const half##N part = warpline_narrow(fract(WARPLINE_W(x), &wide)); *whole = warpline_narrow(wide); \
    return part == (half)1 ? (half##N)(half)0x1.ffcp-1f : part; }                                                     \
  WARPLINE_BUILTIN half##N frexp(half##N x, Space int##N* power) { return warpline_narrow(frexp(WARPLINE_W(x), power)); } \
  WARPLINE_BUILTIN half##N lgamma_r(half##N x, Space int##N* sign) { return warpline_narrow(lgamma_r(WARPLINE_W(x), sign)); } \
  WARPLINE_BUILTIN half##N remquo(half##N x, half##N y, Space int##N* quotient) {                                     \
    return warpline_narrow(remquo(WARPLINE_W(x), WARPLINE_W(y), quotient)); }
WARPLINE_WIDTHS(WARPLINE_WITH_POINTERS, __global) WARPLINE_WIDTHS(WARPLINE_WITH_POINTERS, __local)
WARPLINE_WIDTHS(WARPLINE_WITH_POINTERS, __private)

#define WARPLINE_SELECT(N, T) WARPLINE_BUILTIN half##N select(half##N a, half##N b, T##N c) { return as_half##N(select(as_short##N(a), as_short##N(b), c)); }
#define WARPLINE_OTHERS(N, unused)                                                                                    \
  WARPLINE_SELECT(N, short) WARPLINE_SELECT(N, ushort)                                                                \
  WARPLINE_BUILTIN half##N bitselect(half##N a, half##N b, half##N c) {                                               \
    return as_half##N(bitselect(as_short##N(a), as_short##N(b), as_short##N(c))); }                                   \
  WARPLINE_BUILTIN half##N mad(half##N a, half##N b, half##N c) { return a * b + c; }                                 \
  WARPLINE_BUILTIN half##N fma(half##N a, half##N b, half##N c) { return __builtin_elementwise_fma(a, b, c); }        \
  WARPLINE_BUILTIN half##N nan(ushort##N code) { return as_half##N((ushort##N)(code & (ushort)0x1ff | (ushort)0x7e00)); } \
  WARPLINE_BUILTIN int##N ilogb(half##N x) { return ilogb(WARPLINE_W(x)); }                                           \
  WARPLINE_BUILTIN WARPLINE_TRUTH(N) isnormal(half##N x) { return isfinite(x) && fabs(x) >= HALF_MIN; }
WARPLINE_WIDTHS(WARPLINE_OTHERS, )

WARPLINE_BUILTIN half nextafter(half x, half to) {
  if (x != x || to != to || x == to) return x != x ? x : to;
  return x == 0 ? copysign(as_half((short)1), to) : as_half((short)(as_short(x) + ((x < to) == (x > 0) ? 1 : -1)));
}

#define WARPLINE_WITH_SCALAR(N, name) WARPLINE_BUILTIN half##N name(half##N x, half y) { return name(x, (half##N)y); }
#define WARPLINE_LOAD(N, Space) \
  WARPLINE_BUILTIN half##N vload##N(size_t at, const Space half* from) { return as_half##N(vload##N(at, (const Space short*)from)); }
#define WARPLINE_LOAD_AND_STORE(N, Space) WARPLINE_LOAD(N, Space) \
  WARPLINE_BUILTIN void vstore##N(half##N x, size_t at, Space half* to) { vstore##N(as_short##N(x), at, (Space short*)to); }
#define WARPLINE_VECTOR_FORMS(N, unused)                                                                             \
  WARPLINE_WITH_SCALAR(N, min) WARPLINE_WITH_SCALAR(N, max) WARPLINE_WITH_SCALAR(N, fmin) WARPLINE_WITH_SCALAR(N, fmax) \
  WARPLINE_SMOOTHSTEP(N, half) WARPLINE_LOAD(N, __constant) WARPLINE_LOAD_AND_STORE(N, __global)                     \
  WARPLINE_LOAD_AND_STORE(N, __local) WARPLINE_LOAD_AND_STORE(N, __private)                                          \
  WARPLINE_BUILTIN half##N clamp(half##N x, half low, half high) { return clamp(x, (half##N)low, (half##N)high); }   \
  WARPLINE_BUILTIN half##N mix(half##N x, half##N y, half part) { return mix(x, y, (half##N)part); }                 \
  WARPLINE_BUILTIN half##N step(half edge, half##N x) { return step((half##N)edge, x); }                             \
  WARPLINE_BUILTIN half##N ldexp(half##N x, int n) { return ldexp(x, (int##N)n); }                                   \
  WARPLINE_BUILTIN half##N nextafter(half##N x, half##N to) { WARPLINE_EACH_LANE(half, N, nextafter(x[i], to[i])); }
WARPLINE_VECTORS(WARPLINE_VECTOR_FORMS, )

#define WARPLINE_GEOMETRY(N) WARPLINE_1(N, normalize)                                                    \
  WARPLINE_BUILTIN half dot(half##N x, half##N y) { return dot(WARPLINE_W(x), WARPLINE_W(y)); }           \
  WARPLINE_BUILTIN half distance(half##N x, half##N y) { return distance(WARPLINE_W(x), WARPLINE_W(y)); } \
  WARPLINE_BUILTIN half length(half##N x) { return length(WARPLINE_W(x)); }
WARPLINE_GEOMETRY() WARPLINE_GEOMETRY(2) WARPLINE_GEOMETRY(3) WARPLINE_GEOMETRY(4) WARPLINE_2(3, cross) WARPLINE_2(4, cross)

#define WARPLINE_SHUFFLE(M, N)                                                                                    \
  WARPLINE_BUILTIN half##N shuffle(half##M x, ushort##N mask) { return as_half##N(shuffle(as_short##M(x), mask)); } \
  WARPLINE_BUILTIN half##N shuffle2(half##M x, half##M y, ushort##N mask) {                                       \
    return as_half##N(shuffle2(as_short##M(x), as_short##M(y), mask)); }
#define WARPLINE_SHUFFLES(M) WARPLINE_SHUFFLE(M, 2) WARPLINE_SHUFFLE(M, 4) WARPLINE_SHUFFLE(M, 8) WARPLINE_SHUFFLE(M, 16)
WARPLINE_SHUFFLES(2) WARPLINE_SHUFFLES(4) WARPLINE_SHUFFLES(8) WARPLINE_SHUFFLES(16)

#define WARPLINE_HALF_COPIES(N, unused) WARPLINE_COPIES(half, N)
WARPLINE_WIDTHS(WARPLINE_HALF_COPIES, )

// Float holds every half, and double everything that does not overflow one.
#define WARPLINE_FROM_HALF(N, T, mode) WARPLINE_BUILTIN T##N convert_##T##N##mode(half##N x) { return convert_##T##N##mode(WARPLINE_W(x)); }
#define WARPLINE_TO_HALF(N, T, mode)                                                            \
  WARPLINE_BUILTIN half##N convert_half##N##mode(T##N x) {                                      \
    if (sizeof #mode == 1 && sizeof(T) <= 4) return warpline_narrow(convert_float##N(x));       \
    half##N result; vstore_half##N##mode(convert_double##N(x), 0, (half*)&result); return result; }
#define WARPLINE_REAL_CONVERSIONS(T, mode) WARPLINE_WIDTHS(WARPLINE_FROM_HALF, T, mode) WARPLINE_WIDTHS(WARPLINE_TO_HALF, T, mode)
#define WARPLINE_INTEGER_CONVERSIONS(T, mode) WARPLINE_REAL_CONVERSIONS(T, mode) WARPLINE_WIDTHS(WARPLINE_FROM_HALF, T, _sat##mode)
#define WARPLINE_SAME(N, mode) WARPLINE_BUILTIN half##N convert_half##N##mode(half##N x) { return x; }
#define WARPLINE_CONVERSIONS(mode)                                                         \
  WARPLINE_REAL_CONVERSIONS(float, mode) WARPLINE_REAL_CONVERSIONS(double, mode)           \
  WARPLINE_INTEGERS(WARPLINE_INTEGER_CONVERSIONS, mode) WARPLINE_WIDTHS(WARPLINE_SAME, mode)
WARPLINE_CONVERSIONS() WARPLINE_CONVERSIONS(_rte) WARPLINE_CONVERSIONS(_rtz) WARPLINE_CONVERSIONS(_rtp) WARPLINE_CONVERSIONS(_rtn)

#pragma OPENCL EXTENSION cl_khr_fp16 : disable
