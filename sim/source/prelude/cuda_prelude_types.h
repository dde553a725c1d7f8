// CUDA's vector types.
#pragma once
// clang-format off

#define WARPLINE_VECTORS(name, T)                                                                  \
  struct name##1 { T x; };                                                                         \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                             \
  struct name##3 { T x, y, z; };                                                                   \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                  \
  WARPLINE_ANYWHERE name##1 make_##name##1(T x) { return {x}; }                                    \
  WARPLINE_ANYWHERE name##2 make_##name##2(T x, T y) { return {x, y}; }                            \
  WARPLINE_ANYWHERE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                    \
  WARPLINE_ANYWHERE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
WARPLINE_VECTORS(char, signed char)
WARPLINE_VECTORS(uchar, unsigned char)
WARPLINE_VECTORS(short, short)
WARPLINE_VECTORS(ushort, unsigned short)
WARPLINE_VECTORS(int, int)
WARPLINE_VECTORS(uint, unsigned)
WARPLINE_VECTORS(long, long)
WARPLINE_VECTORS(ulong, unsigned long)
WARPLINE_VECTORS(longlong, long long)
WARPLINE_VECTORS(ulonglong, unsigned long long)
WARPLINE_VECTORS(float, float)
WARPLINE_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
};

#define WARPLINE_COORDINATES(Type)                                        \
  __device__ inline Type::operator dim3() const { return dim3(x, y, z); } \
  __device__ inline Type::operator uint3() const { return {x, y, z}; }
WARPLINE_COORDINATES(__cuda_builtin_threadIdx_t)
WARPLINE_COORDINATES(__cuda_builtin_blockIdx_t)
WARPLINE_COORDINATES(__cuda_builtin_blockDim_t)
WARPLINE_COORDINATES(__cuda_builtin_gridDim_t)

typedef unsigned long long cudaTextureObject_t;

// Clang looks for one of these behind <<<...>>>, even when it compiles only the device's side.
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0, struct CUstream_st* stream = 0);
