// Half precision.
#pragma once
// clang-format off

struct __half {
  _Float16 value;
  __half() = default;
  __host__ __device__ __half(float x) : value(x) {}
  __host__ __device__ operator float() const { return value; }
};
struct __align__(4) __half2 { __half x, y; };
typedef __half half;
typedef __half2 half2;

WARPLINE_ANYWHERE __half __float2half(float x) { return x; }
WARPLINE_ANYWHERE __half __float2half_rn(float x) { return x; }
WARPLINE_ANYWHERE float __half2float(__half x) { return x; }
WARPLINE_ANYWHERE __half2 make_half2(__half x, __half y) { return {x, y}; }
WARPLINE_ANYWHERE __half2 __halves2half2(__half x, __half y) { return {x, y}; }
WARPLINE_ANYWHERE __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
WARPLINE_ANYWHERE __half2 __float2half2_rn(float x) { return {x, x}; }
WARPLINE_ANYWHERE float2 __half22float2(__half2 v) { return {v.x, v.y}; }
WARPLINE_ANYWHERE float __low2float(__half2 v) { return v.x; }
WARPLINE_ANYWHERE float __high2float(__half2 v) { return v.y; }
WARPLINE_DEVICE unsigned short __half_as_ushort(__half x) { return __warpline_bits<unsigned short>(x); }
WARPLINE_DEVICE __half __ushort_as_half(unsigned short bits) { return __warpline_bits<__half>(bits); }

#define WARPLINE_HALF(T, suffix, Word, constraint, type)                                                        \
  WARPLINE_DEVICE T __hfma##suffix(T a, T b, T c) {                                                             \
    Word result;                                                                                                \
    asm("fma.rn." type " %0, %1, %2, %3;" : "=" constraint(result)                                              \
        : constraint(__warpline_bits<Word>(a)), constraint(__warpline_bits<Word>(b)), constraint(__warpline_bits<Word>(c))); \
    return __warpline_bits<T>(result);                                                                          \
  }                                                                                                             \
  WARPLINE_HALF_OPERATOR(T, __hadd##suffix, +, Word, constraint, "add." type)                                   \
  WARPLINE_HALF_OPERATOR(T, __hsub##suffix, -, Word, constraint, "sub." type)                                   \
  WARPLINE_HALF_OPERATOR(T, __hmul##suffix, *, Word, constraint, "mul." type)
#define WARPLINE_HALF_OPERATOR(T, name, sign, Word, constraint, opcode)                                         \
  WARPLINE_DEVICE T name(T a, T b) {                                                                            \
    Word result;                                                                                                \
    asm(opcode " %0, %1, %2;" : "=" constraint(result) : constraint(__warpline_bits<Word>(a)), constraint(__warpline_bits<Word>(b))); \
    return __warpline_bits<T>(result);                                                                          \
  }                                                                                                             \
  template <class Same, class = decltype(static_cast<T*>((Same*)nullptr))>                                      \
  WARPLINE_DEVICE T operator sign(Same a, Same b) { return name(a, b); }                                        \
  WARPLINE_DEVICE T& operator sign##=(T& a, T b) { return a = name(a, b); }
WARPLINE_HALF(__half, , unsigned short, "h", "f16")
WARPLINE_HALF(__half2, 2, unsigned, "r", "f16x2")
WARPLINE_DEVICE __half __hdiv(__half a, __half b) { return (float)a / (float)b; }
