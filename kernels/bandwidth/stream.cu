// One double for each thread, from element `first` on: the rate of DRAM.
#define STREAM(name, statement)                                                                                     \
  extern "C" __global__ void stream_##name(double* __restrict__ a, const double* __restrict__ b,                    \
                                           const double* __restrict__ c, const double* __restrict__ d, int first) { \
    const int i = first + blockIdx.x * blockDim.x + threadIdx.x;                                                    \
    statement;                                                                                                      \
  }

STREAM(init, a[i] = 0.5)
STREAM(read, if (b[i] != 0) a[i] = 1)
STREAM(scale, a[i] = 0.5 * b[i])
STREAM(triad4, a[i] = b[i] * d[i] + c[i])
