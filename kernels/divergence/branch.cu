// Each thread takes one of two equally long ways. `run` neighbours in a row take the same one.
extern "C" __global__ void branch(unsigned run, int steps, unsigned* out) {
  unsigned value = threadIdx.x;
  if (threadIdx.x & run) {
#pragma unroll 1
    for (int i = 0; i < steps; ++i) value = value * 5 + 1;
  } else {
#pragma unroll 1
    for (int i = 0; i < steps; ++i) value = value ^ value << 3;
  }
  out[threadIdx.x] = value;
}
