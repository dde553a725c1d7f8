// libcuda.so.1. Whatever reaches for the real driver starts with one of these calls, and is told what to do instead.
#include "sim/cuda/runtime/connection.h"

namespace {

[[noreturn]] void refuse_driver() {
  warpline::cuda::stop(
      "the program called the CUDA driver, which Warpline does not provide. If its runtime is linked statically, "
      "rebuild it with 'nvcc -cudart shared'. The driver API, and libraries built on it such as cuBLAS and cuFFT, "
      "cannot be simulated: call the runtime API and kernels of your own");
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
void cuInit() { refuse_driver(); }
void cuDriverGetVersion() { refuse_driver(); }
void cuGetProcAddress() { refuse_driver(); }
void cuGetProcAddress_v2() { refuse_driver(); }
}
#pragma GCC visibility pop
