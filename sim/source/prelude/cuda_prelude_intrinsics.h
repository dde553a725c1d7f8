// Barriers, warp-wide operations, bit operations and conversions.
#pragma once
// clang-format off

WARPLINE_DEVICE int __syncthreads_count(int holds) { return __nvvm_bar0_popc(holds); }
WARPLINE_DEVICE int __syncthreads_and(int holds) { return __nvvm_bar0_and(holds); }
WARPLINE_DEVICE int __syncthreads_or(int holds) { return __nvvm_bar0_or(holds); }
WARPLINE_DEVICE void __syncwarp(unsigned mask = ~0u) { asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory"); }
WARPLINE_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
WARPLINE_DEVICE void __threadfence() { __nvvm_membar_gl(); }
WARPLINE_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
WARPLINE_DEVICE void __trap() { asm volatile("trap;"); }
WARPLINE_DEVICE void __nanosleep(unsigned nanoseconds) { asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds)); }
WARPLINE_DEVICE long clock() { return (unsigned)__nvvm_read_ptx_sreg_clock(); }
WARPLINE_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }

#define WARPLINE_ASM(Result, constraint, text, ...) \
  Result result;                                    \
  asm volatile(text : "=" constraint(result) : __VA_ARGS__); \
  return result

WARPLINE_DEVICE unsigned __activemask() { WARPLINE_ASM(unsigned, "r", "activemask.b32 %0;", ); }
WARPLINE_DEVICE unsigned __ballot_sync(unsigned mask, int holds) { return __nvvm_vote_ballot_sync(mask, holds); }
WARPLINE_DEVICE int __all_sync(unsigned mask, int holds) { return __nvvm_vote_all_sync(mask, holds); }
WARPLINE_DEVICE int __any_sync(unsigned mask, int holds) { return __nvvm_vote_any_sync(mask, holds); }
WARPLINE_DEVICE int __uni_sync(unsigned mask, int holds) { return __nvvm_vote_uni_sync(mask, holds); }

template <class To, class From>
WARPLINE_DEVICE To __warpline_bits(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

template <class T>
WARPLINE_DEVICE unsigned __match_any_sync(unsigned mask, T value) {
  if (sizeof(T) <= 4) return __nvvm_match_any_sync_i32(mask, __warpline_bits<unsigned>(value));
  return __nvvm_match_any_sync_i64(mask, __warpline_bits<long long>(value));
}

#define WARPLINE_SHUFFLE(name, mode, clamp)                                                  \
  template <class T>                                                                         \
  WARPLINE_DEVICE T name##_sync(unsigned mask, T value, int lane, int width = 32) {          \
    int2 words = __warpline_bits<int2>(value);                                               \
    const int control = (32 - width) << 8 | clamp;                                           \
    words.x = __nvvm_shfl_sync_##mode##_i32(mask, words.x, lane, control);                   \
    if (sizeof(T) > 4) words.y = __nvvm_shfl_sync_##mode##_i32(mask, words.y, lane, control); \
    return __warpline_bits<T>(words);                                                        \
  }
WARPLINE_SHUFFLE(__shfl, idx, 31)
WARPLINE_SHUFFLE(__shfl_up, up, 0)
WARPLINE_SHUFFLE(__shfl_down, down, 31)
WARPLINE_SHUFFLE(__shfl_xor, bfly, 31)

#define WARPLINE_REDUCE(operation, T, type) \
  WARPLINE_DEVICE T __reduce_##operation##_sync(unsigned mask, T value) { \
    WARPLINE_ASM(T, "r", "redux.sync." #operation "." type " %0, %1, %2;", "r"(value), "r"(mask)); \
  }
WARPLINE_REDUCE(add, int, "s32") WARPLINE_REDUCE(min, int, "s32") WARPLINE_REDUCE(max, int, "s32")
WARPLINE_REDUCE(add, unsigned, "u32") WARPLINE_REDUCE(min, unsigned, "u32") WARPLINE_REDUCE(max, unsigned, "u32")
WARPLINE_REDUCE(and, unsigned, "b32") WARPLINE_REDUCE(or, unsigned, "b32") WARPLINE_REDUCE(xor, unsigned, "b32")

WARPLINE_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
WARPLINE_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
WARPLINE_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
WARPLINE_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
WARPLINE_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
WARPLINE_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
WARPLINE_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
WARPLINE_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
WARPLINE_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) { return __nvvm_prmt(x, y, selector & 0x7777); }
WARPLINE_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return ((unsigned long long)high << 32 | low) << (by & 31) >> 32; }
WARPLINE_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return ((unsigned long long)high << 32 | low) >> (by & 31); }
WARPLINE_DEVICE int __mul24(int a, int b) { return __nvvm_mul24_i(a, b); }
WARPLINE_DEVICE unsigned __umul24(unsigned a, unsigned b) { return __nvvm_mul24_ui(a, b); }
WARPLINE_DEVICE int __mulhi(int a, int b) { return __nvvm_mulhi_i(a, b); }
WARPLINE_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return __nvvm_mulhi_ui(a, b); }
WARPLINE_DEVICE long long __mul64hi(long long a, long long b) { return __nvvm_mulhi_ll(a, b); }
WARPLINE_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return __nvvm_mulhi_ull(a, b); }
WARPLINE_DEVICE unsigned __sad(int a, int b, unsigned c) { return __nvvm_sad_i(a, b, c); }
WARPLINE_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned c) { return __nvvm_sad_ui(a, b, c); }
WARPLINE_DEVICE int __dp4a(int a, int b, int c) { WARPLINE_ASM(int, "r", "dp4a.s32.s32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)); }
WARPLINE_DEVICE unsigned __dp4a(unsigned a, unsigned b, unsigned c) { WARPLINE_ASM(unsigned, "r", "dp4a.u32.u32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(c)); }

WARPLINE_DEVICE int __float_as_int(float x) { return __warpline_bits<int>(x); }
WARPLINE_DEVICE unsigned __float_as_uint(float x) { return __warpline_bits<unsigned>(x); }
WARPLINE_DEVICE float __int_as_float(int x) { return __warpline_bits<float>(x); }
WARPLINE_DEVICE float __uint_as_float(unsigned x) { return __warpline_bits<float>(x); }
WARPLINE_DEVICE long long __double_as_longlong(double x) { return __warpline_bits<long long>(x); }
WARPLINE_DEVICE double __longlong_as_double(long long x) { return __warpline_bits<double>(x); }
WARPLINE_DEVICE int __double2loint(double x) { return __warpline_bits<int2>(x).x; }
WARPLINE_DEVICE int __double2hiint(double x) { return __warpline_bits<int2>(x).y; }
WARPLINE_DEVICE double __hiloint2double(int high, int low) { return __warpline_bits<double>(int2{low, high}); }

// CUDA's name for a rounding direction, then PTX's.
#define WARPLINE_ROUNDED(r, p)                                                                        \
  WARPLINE_DEVICE float __fadd_##r(float a, float b) { WARPLINE_ASM(float, "f", "add." #p ".f32 %0, %1, %2;", "f"(a), "f"(b)); } \
  WARPLINE_DEVICE float __fsub_##r(float a, float b) { return __fadd_##r(a, -b); }                    \
  WARPLINE_DEVICE float __fmul_##r(float a, float b) { WARPLINE_ASM(float, "f", "mul." #p ".f32 %0, %1, %2;", "f"(a), "f"(b)); } \
  WARPLINE_DEVICE float __fdiv_##r(float a, float b) { return __nvvm_div_##p##_f(a, b); }             \
  WARPLINE_DEVICE float __fmaf_##r(float a, float b, float c) { return __nvvm_fma_##p##_f(a, b, c); } \
  WARPLINE_DEVICE float __frcp_##r(float x) { return __nvvm_rcp_##p##_f(x); }                         \
  WARPLINE_DEVICE float __fsqrt_##r(float x) { return __nvvm_sqrt_##p##_f(x); }                       \
  WARPLINE_DEVICE double __dadd_##r(double a, double b) { WARPLINE_ASM(double, "d", "add." #p ".f64 %0, %1, %2;", "d"(a), "d"(b)); } \
  WARPLINE_DEVICE double __dmul_##r(double a, double b) { WARPLINE_ASM(double, "d", "mul." #p ".f64 %0, %1, %2;", "d"(a), "d"(b)); } \
  WARPLINE_DEVICE double __ddiv_##r(double a, double b) { return __nvvm_div_##p##_d(a, b); }          \
  WARPLINE_DEVICE double __fma_##r(double a, double b, double c) { return __nvvm_fma_##p##_d(a, b, c); } \
  WARPLINE_DEVICE int __float2int_##r(float x) { return __nvvm_f2i_##p(x); }                          \
  WARPLINE_DEVICE unsigned __float2uint_##r(float x) { return __nvvm_f2ui_##p(x); }                   \
  WARPLINE_DEVICE long long __float2ll_##r(float x) { return __nvvm_f2ll_##p(x); }                    \
  WARPLINE_DEVICE float __int2float_##r(int x) { return __nvvm_i2f_##p(x); }                          \
  WARPLINE_DEVICE float __uint2float_##r(unsigned x) { return __nvvm_ui2f_##p(x); }                   \
  WARPLINE_DEVICE int __double2int_##r(double x) { return __nvvm_d2i_##p(x); }                        \
  WARPLINE_DEVICE float __double2float_##r(double x) { return __nvvm_d2f_##p(x); }
WARPLINE_ROUNDED(rn, rn)
WARPLINE_ROUNDED(rz, rz)
WARPLINE_ROUNDED(ru, rp)
WARPLINE_ROUNDED(rd, rm)
