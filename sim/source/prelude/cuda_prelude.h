// Lets clang compile CUDA without NVIDIA's toolkit. Included ahead of the source, for the device and the host alike.
#pragma once

#define __CUDACC__ 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define WARPLINE_DEVICE static __device__ __forceinline__
#define WARPLINE_ANYWHERE static __host__ __device__ __forceinline__

#include <__clang_cuda_builtin_vars.h>
#include <stddef.h>

// The device's overloads must be declared ahead of the C++ library, which then takes them into std.
extern "C" {
__device__ int vprintf(const char*, const char*);
__device__ int printf(const char*, ...);
__device__ void* malloc(size_t);
__device__ void free(void*);
__device__ void __assertfail(const char* message, const char* file, unsigned line, const char* function, size_t unit);
}
WARPLINE_DEVICE void __assert_fail(const char* message, const char* file, unsigned line, const char* function) {
  __assertfail(message, file, line, function, 1);
}
WARPLINE_DEVICE void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
WARPLINE_DEVICE void* memset(void* to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

#include "cuda_prelude_types.h"
//
#include "cuda_prelude_intrinsics.h"
//
#include "cuda_prelude_math.h"
#include "cuda_prelude_memory.h"
//
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
