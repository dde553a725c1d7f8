// What libclc lacks for NVIDIA targets, or implements more weakly than a vendor's driver does.
// clang-format off

// libclc's fences order accesses within one block only, even for global memory.
#define mem_fence(flags) (((flags) & CLK_GLOBAL_MEM_FENCE) ? __nvvm_membar_gl() : __nvvm_membar_cta())
#define read_mem_fence(flags) mem_fence(flags)
#define write_mem_fence(flags) mem_fence(flags)

#define get_global_offset(axis) ((size_t)0)
#define get_work_dim() (get_global_size(2) > 1 ? 3u : get_global_size(1) > 1 ? 2u : 1u)

#define WARPLINE_NATIVE(name, expression)                                                                          \
  static inline __attribute__((overloadable)) float warpline_##name(float x) { return expression; }                \
  static inline __attribute__((overloadable)) float2 warpline_##name(float2 v) {                                   \
    return (float2)(warpline_##name(v.x), warpline_##name(v.y));                                                   \
  }                                                                                                                \
  static inline __attribute__((overloadable)) float3 warpline_##name(float3 v) {                                   \
    return (float3)(warpline_##name(v.xy), warpline_##name(v.z));                                                  \
  }                                                                                                                \
  static inline __attribute__((overloadable)) float4 warpline_##name(float4 v) {                                   \
    return (float4)(warpline_##name(v.lo), warpline_##name(v.hi));                                                 \
  }
WARPLINE_NATIVE(exp2, __nvvm_ex2_approx_f(x))
WARPLINE_NATIVE(exp, __nvvm_ex2_approx_f(x * 1.44269504f))
WARPLINE_NATIVE(exp10, __nvvm_ex2_approx_f(x * 3.32192809f))
WARPLINE_NATIVE(log2, __nvvm_lg2_approx_f(x))
WARPLINE_NATIVE(log, __nvvm_lg2_approx_f(x) * 0.693147181f)
WARPLINE_NATIVE(log10, __nvvm_lg2_approx_f(x) * 0.301029996f)
WARPLINE_NATIVE(sin, __nvvm_sin_approx_f(x))
WARPLINE_NATIVE(cos, __nvvm_cos_approx_f(x))
WARPLINE_NATIVE(tan, __nvvm_sin_approx_f(x) / __nvvm_cos_approx_f(x))
#define native_exp2 warpline_exp2
#define native_exp warpline_exp
#define native_exp10 warpline_exp10
#define native_log2 warpline_log2
#define native_log warpline_log
#define native_log10 warpline_log10
#define native_sin warpline_sin
#define native_cos warpline_cos
#define native_tan warpline_tan
#define native_powr(x, y) warpline_exp2((y) * warpline_log2(x))
