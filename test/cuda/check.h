// A test program prints each check that fails, and returns how many did.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>

inline int failures = 0;

#define CHECK(condition) \
  ((condition) ? (void)0 : (void)(++failures, std::printf("%s:%d: %s\n", __FILE__, __LINE__, #condition)))
#define OK(call) CHECK((call) == cudaSuccess)

inline unsigned next_random() {
  static unsigned long long state = 1;
  return (state = state * 6364136223846793005ULL + 1442695040888963407ULL) >> 33;
}
