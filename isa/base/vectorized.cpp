#include "isa/base/vectorized.h"

#include <cstdlib>
#include <string_view>

namespace warpline {

VectorLevel host_vector_level() {
  static const VectorLevel level = [] {
#ifdef __x86_64__
    const char* variable = std::getenv("WARPLINE_VECTORS");
    const std::string_view limit = variable ? variable : "";
    __builtin_cpu_init();
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    // Processors from before VBMI2 lower their clock for AVX-512, by more than it gains here.
    const bool avx512 = __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    if (avx2 && limit != "baseline") return avx512 && limit != "avx2" ? VectorLevel::Avx512 : VectorLevel::Avx2;
#endif
    return VectorLevel::Baseline;
  }();
  return level;
}

}  // namespace warpline
