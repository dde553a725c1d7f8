// What libclc lacks for NVIDIA targets, or implements more weakly than a vendor's driver does. It follows clang's
// opencl-c.h, which declares every built-in function.
// clang-format off

// The body of a function that libclc lacks. It leaves no code unless it is called.
#define WARPLINE_BUILTIN extern inline __attribute__((overloadable, always_inline, gnu_inline))
#define WARPLINE_HELPER static inline __attribute__((overloadable, always_inline))
#define WARPLINE_VECTORS(X, ...) X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define WARPLINE_WIDTHS(X, ...) X(, __VA_ARGS__) WARPLINE_VECTORS(X, __VA_ARGS__)
#define WARPLINE_INTEGERS(X, ...)                                                      \
  X(char, __VA_ARGS__) X(uchar, __VA_ARGS__) X(short, __VA_ARGS__) X(ushort, __VA_ARGS__) \
  X(int, __VA_ARGS__) X(uint, __VA_ARGS__) X(long, __VA_ARGS__) X(ulong, __VA_ARGS__)
#define WARPLINE_EACH_LANE(T, N, value) T##N result; _Pragma("unroll") for (int i = 0; i < N; ++i) result[i] = value; return result

// libclc's fences order accesses within one block only, even for global memory.
#define mem_fence(flags) (((flags) & CLK_GLOBAL_MEM_FENCE) ? __nvvm_membar_gl() : __nvvm_membar_cta())
#define read_mem_fence(flags) mem_fence(flags)
#define write_mem_fence(flags) mem_fence(flags)

#ifdef WARPLINE_HAS_FIRST_ITEM
// A host program's launch gives these.
#define WARPLINE_ENVIRONMENT(number) ({ uint word; __asm__("mov.u32 %0, %%envreg" #number ";" : "=r"(word)); word; })
WARPLINE_BUILTIN size_t get_global_offset(uint axis) {
  return axis == 0 ? WARPLINE_ENVIRONMENT(3) : axis == 1 ? WARPLINE_ENVIRONMENT(4) : axis == 2 ? WARPLINE_ENVIRONMENT(5) : 0;
}
WARPLINE_BUILTIN uint get_work_dim(void) { return WARPLINE_ENVIRONMENT(6); }
WARPLINE_HELPER size_t warpline_global_id(uint axis) { return get_global_id(axis) + get_global_offset(axis); }
#define get_global_id warpline_global_id
#else
WARPLINE_BUILTIN size_t get_global_offset(uint axis) { return 0; }
WARPLINE_BUILTIN uint get_work_dim(void) { return get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1; }
#endif

#define WARPLINE_NATIVE_VECTOR(N, name) WARPLINE_HELPER float##N name(float##N x) { WARPLINE_EACH_LANE(float, N, name(x[i])); }
#define WARPLINE_NATIVE(name, expression) \
  WARPLINE_HELPER float warpline_##name(float x) { return expression; } WARPLINE_VECTORS(WARPLINE_NATIVE_VECTOR, warpline_##name)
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

#define WARPLINE_ATOMIC(name, Pointer, T) \
  WARPLINE_BUILTIN T atom_##name(Pointer p, T value) { return __atomic_fetch_##name(p, value, __ATOMIC_RELAXED); }
#define WARPLINE_ATOMICS(Pointer, T)                                                                               \
  WARPLINE_ATOMIC(add, Pointer, T) WARPLINE_ATOMIC(sub, Pointer, T) WARPLINE_ATOMIC(min, Pointer, T)               \
  WARPLINE_ATOMIC(max, Pointer, T) WARPLINE_ATOMIC(and, Pointer, T) WARPLINE_ATOMIC(or, Pointer, T)                \
  WARPLINE_ATOMIC(xor, Pointer, T)                                                                                 \
  WARPLINE_BUILTIN T atom_inc(Pointer p) { return atom_add(p, (T)1); }                                             \
  WARPLINE_BUILTIN T atom_dec(Pointer p) { return atom_sub(p, (T)1); }                                             \
  WARPLINE_BUILTIN T atom_xchg(Pointer p, T value) { return __atomic_exchange_n(p, value, __ATOMIC_RELAXED); }     \
  WARPLINE_BUILTIN T atom_cmpxchg(Pointer p, T expected, T value) { return __sync_val_compare_and_swap(p, expected, value); }
WARPLINE_ATOMICS(volatile __global long*, long) WARPLINE_ATOMICS(volatile __global ulong*, ulong)
WARPLINE_ATOMICS(volatile __local long*, long) WARPLINE_ATOMICS(volatile __local ulong*, ulong)

#define WARPLINE_MAD_HI(N, T) WARPLINE_BUILTIN T##N mad_hi(T##N a, T##N b, T##N c) { return mul_hi(a, b) + c; }
#define WARPLINE_MAD_HI_OF(T, unused) WARPLINE_WIDTHS(WARPLINE_MAD_HI, T)
WARPLINE_INTEGERS(WARPLINE_MAD_HI_OF, )

#define WARPLINE_SMOOTHSTEP(N, T) \
  WARPLINE_BUILTIN T##N smoothstep(T low, T high, T##N x) { return smoothstep((T##N)low, (T##N)high, x); }
WARPLINE_VECTORS(WARPLINE_SMOOTHSTEP, double)

// The block copies together, and `wait_group_events` is a barrier.
#define WARPLINE_GROUP_COPY(T, To, From, to_step, from_step)                                                          \
  WARPLINE_BUILTIN event_t async_work_group_strided_copy(To T* to, const From T* from, size_t count, size_t stride,   \
                                                         event_t event) {                                             \
    const size_t first = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); \
    for (size_t i = first; i < count; i += get_local_size(0) * get_local_size(1) * get_local_size(2))                 \
      to[i * to_step] = from[i * from_step];                                                                          \
    return event;                                                                                                     \
  }                                                                                                                   \
  WARPLINE_BUILTIN event_t async_work_group_copy(To T* to, const From T* from, size_t count, event_t event) {         \
    return async_work_group_strided_copy(to, from, count, 1, event);                                                  \
  }
#define WARPLINE_COPIES(T, N)                                                                                     \
  WARPLINE_GROUP_COPY(T##N, __local, __global, 1, stride) WARPLINE_GROUP_COPY(T##N, __global, __local, stride, 1) \
  WARPLINE_BUILTIN void prefetch(const __global T##N* first, size_t count) {}
WARPLINE_INTEGERS(WARPLINE_COPIES, 3) WARPLINE_COPIES(float, 3) WARPLINE_COPIES(double, 3)

#include "opencl_prelude_half.h"
