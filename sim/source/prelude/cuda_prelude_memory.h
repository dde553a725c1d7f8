// Atomics, loads and stores that name a cache operator, and textures.
#pragma once
// clang-format off

#define WARPLINE_ATOMIC(name, T, Builtin, builtin) \
  WARPLINE_DEVICE T name(T* address, T value) { return __nvvm_atom_##builtin((Builtin*)address, value); }
#define WARPLINE_INTEGER_ATOMICS(T, Signed, size, order)                                                      \
  WARPLINE_ATOMIC(atomicAdd, T, Signed, add_gen_##size)                                                       \
  WARPLINE_ATOMIC(atomicExch, T, Signed, xchg_gen_##size)                                                     \
  WARPLINE_ATOMIC(atomicAnd, T, Signed, and_gen_##size)                                                       \
  WARPLINE_ATOMIC(atomicOr, T, Signed, or_gen_##size)                                                         \
  WARPLINE_ATOMIC(atomicXor, T, Signed, xor_gen_##size)                                                       \
  WARPLINE_ATOMIC(atomicMin, T, T, min_gen_##order)                                                           \
  WARPLINE_ATOMIC(atomicMax, T, T, max_gen_##order)                                                           \
  WARPLINE_DEVICE T atomicSub(T* address, T value) { return atomicAdd(address, -value); }                     \
  WARPLINE_DEVICE T atomicCAS(T* address, T expected, T value) { return __nvvm_atom_cas_gen_##size((Signed*)address, expected, value); }
WARPLINE_INTEGER_ATOMICS(int, int, i, i)
WARPLINE_INTEGER_ATOMICS(unsigned, int, i, ui)
WARPLINE_INTEGER_ATOMICS(long long, long long, ll, ll)
WARPLINE_INTEGER_ATOMICS(unsigned long long, long long, ll, ull)
WARPLINE_ATOMIC(atomicAdd, float, float, add_gen_f)
WARPLINE_ATOMIC(atomicAdd, double, double, add_gen_d)
WARPLINE_ATOMIC(atomicInc, unsigned, unsigned, inc_gen_ui)
WARPLINE_ATOMIC(atomicDec, unsigned, unsigned, dec_gen_ui)
WARPLINE_DEVICE float atomicExch(float* address, float value) { return __int_as_float(atomicExch((int*)address, __float_as_int(value))); }
// The device's scope serves for both of the others.
#define atomicAdd_block atomicAdd
#define atomicAdd_system atomicAdd

#define WARPLINE_LOAD(name, modifier, ...)                                                                                  \
  template <class T>                                                                                                        \
  WARPLINE_DEVICE T name(const T* address) {                                                                                \
    static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0, "no load has this size");                          \
    uint4 v{};                                                                                                              \
    if (sizeof(T) == 1) asm __VA_ARGS__("ld.global." modifier ".u8 %0, [%1];" : "=r"(v.x) : "l"(address));                  \
    if (sizeof(T) == 2) asm __VA_ARGS__("ld.global." modifier ".u16 %0, [%1];" : "=r"(v.x) : "l"(address));                 \
    if (sizeof(T) == 4) asm __VA_ARGS__("ld.global." modifier ".u32 %0, [%1];" : "=r"(v.x) : "l"(address));                 \
    if (sizeof(T) == 8) asm __VA_ARGS__("ld.global." modifier ".v2.u32 {%0, %1}, [%2];" : "=r"(v.x), "=r"(v.y) : "l"(address)); \
    if (sizeof(T) == 16) asm __VA_ARGS__("ld.global." modifier ".v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(address)); \
    return __warpline_bits<T>(v);                                                                                           \
  }
WARPLINE_LOAD(__ldg, "nc", )
WARPLINE_LOAD(__ldca, "ca", volatile)
WARPLINE_LOAD(__ldcg, "cg", volatile)
WARPLINE_LOAD(__ldcs, "cs", volatile)
WARPLINE_LOAD(__ldlu, "lu", volatile)
WARPLINE_LOAD(__ldcv, "cv", volatile)

#define WARPLINE_STORE(name, modifier)                                                                                      \
  template <class T, class Value>                                                                                           \
  WARPLINE_DEVICE void name(T* address, Value value) {                                                                      \
    static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0, "no store has this size");                         \
    const uint4 v = __warpline_bits<uint4>(T(value));                                                                       \
    if (sizeof(T) == 1) asm volatile("st.global." modifier ".u8 [%0], %1;" ::"l"(address), "r"(v.x) : "memory");            \
    if (sizeof(T) == 2) asm volatile("st.global." modifier ".u16 [%0], %1;" ::"l"(address), "r"(v.x) : "memory");           \
    if (sizeof(T) == 4) asm volatile("st.global." modifier ".u32 [%0], %1;" ::"l"(address), "r"(v.x) : "memory");           \
    if (sizeof(T) == 8) asm volatile("st.global." modifier ".v2.u32 [%0], {%1, %2};" ::"l"(address), "r"(v.x), "r"(v.y) : "memory"); \
    if (sizeof(T) == 16) asm volatile("st.global." modifier ".v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w) : "memory"); \
  }
WARPLINE_STORE(__stwb, "wb")
WARPLINE_STORE(__stcg, "cg")
WARPLINE_STORE(__stcs, "cs")
WARPLINE_STORE(__stwt, "wt")

WARPLINE_DEVICE size_t __cvta_generic_to_shared(const void* address) { return (size_t)(__attribute__((address_space(3))) const void*)address; }

// A texel is a number, or a vector of one, two or four.
template <class T> WARPLINE_ANYWHERE auto __warpline_channel(T texel, int) -> decltype(texel.x) { return texel.x; }
template <class T> WARPLINE_ANYWHERE T __warpline_channel(T texel, long) { return texel; }
template <class T> using __warpline_channel_of = decltype(__warpline_channel(T(), 0));
template <class T, class Vector>
WARPLINE_DEVICE T __warpline_texel(Vector v) {
  using Channel = __warpline_channel_of<T>;
  static_assert(sizeof(Channel) <= 4, "a texel's channels have up to 32 bits");
  if constexpr (sizeof(T) == sizeof(Channel)) return T{(Channel)v.x};
  else if constexpr (sizeof(T) == 2 * sizeof(Channel)) return T{(Channel)v.x, (Channel)v.y};
  else return T{(Channel)v.x, (Channel)v.y, (Channel)v.z, (Channel)v.w};
}
#define WARPLINE_FETCH(shape, coordinates, ...)                                                                             \
  if constexpr (__warpline_channel_of<T>(0.5) != 0) {                                                                          \
    float4 v;                                                                                                               \
    asm("tex." shape("f32") " {%0, %1, %2, %3}, [%4, " coordinates "];" : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "l"(texture), __VA_ARGS__); \
    return __warpline_texel<T>(v);                                                                                          \
  } else {                                                                                                                  \
    int4 v;                                                                                                                 \
    asm("tex." shape("s32") " {%0, %1, %2, %3}, [%4, " coordinates "];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(texture), __VA_ARGS__); \
    return __warpline_texel<T>(v);                                                                                          \
  }
#define WARPLINE_LINEAR(type) "1d.v4." type ".s32"
#define WARPLINE_ROW(type) "1d.v4." type ".f32"
#define WARPLINE_IMAGE(type) "2d.v4." type ".f32"
#define WARPLINE_VOLUME(type) "3d.v4." type ".f32"
#define WARPLINE_LAYER(type) "a2d.v4." type ".f32"
#define WARPLINE_CUBE(type) "cube.v4." type ".f32"
template <class T>
WARPLINE_DEVICE T tex3D(cudaTextureObject_t texture, float x, float y, float z) { WARPLINE_FETCH(WARPLINE_VOLUME, "{%5, %6, %7, %7}", "f"(x), "f"(y), "f"(z)) }
template <class T>
WARPLINE_DEVICE T tex2DLayered(cudaTextureObject_t texture, float x, float y, int layer) { WARPLINE_FETCH(WARPLINE_LAYER, "{%5, %6, %7, %7}", "r"(layer), "f"(x), "f"(y)) }
template <class T>
WARPLINE_DEVICE T texCubemap(cudaTextureObject_t texture, float x, float y, float z) { WARPLINE_FETCH(WARPLINE_CUBE, "{%5, %6, %7, %7}", "f"(x), "f"(y), "f"(z)) }
template <class T>
WARPLINE_DEVICE T tex1Dfetch(cudaTextureObject_t texture, int x) { WARPLINE_FETCH(WARPLINE_LINEAR, "{%5}", "r"(x)) }
template <class T>
WARPLINE_DEVICE T tex2D(cudaTextureObject_t texture, float x, float y) { WARPLINE_FETCH(WARPLINE_IMAGE, "{%5, %6}", "f"(x), "f"(y)) }
template <class T>
WARPLINE_DEVICE T tex1D(cudaTextureObject_t texture, float x) { WARPLINE_FETCH(WARPLINE_ROW, "{%5}", "f"(x)) }
