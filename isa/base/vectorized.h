// Compiles a function once for each vector instruction set, and picks the host's best at run time.
#pragma once

#include <cstdint>

namespace warpline {

enum class VectorLevel : std::uint8_t { Baseline, Avx2, Avx512 };

// The best level the host has. The environment variable WARPLINE_VECTORS (baseline, avx2) lowers it.
VectorLevel host_vector_level();

template <auto Function>
struct Vectorized;

// Plain function pointers, where target_clones would need ifuncs: those fail on templates and under ThreadSanitizer.
template <class Result, class... Args, Result (*Function)(Args...)>
struct Vectorized<Function> {
  [[gnu::flatten]] static Result baseline(Args... args) { return Function(args...); }
#ifdef __x86_64__
  [[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2,popcnt,lzcnt")]] static Result avx2(Args... args) {
    return Function(args...);
  }
  [[gnu::flatten, gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma,bmi,bmi2,popcnt,lzcnt")]] static Result avx512(
      Args... args) {
    return Function(args...);
  }
#endif

  static Result (*best())(Args...) {
#ifdef __x86_64__
    if (host_vector_level() == VectorLevel::Avx512) return avx512;
    if (host_vector_level() == VectorLevel::Avx2) return avx2;
#endif
    return baseline;
  }
};

// `vectorized<f>(arguments)` calls the best build of `f`. Not for use before main() starts.
template <auto Function>
inline const auto vectorized = Vectorized<Function>::best();

}  // namespace warpline
