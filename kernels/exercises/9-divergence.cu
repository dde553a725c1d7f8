// There are 128 items, and an item's number modulo 4 says what is to be done to it.
template <class Step>
__device__ unsigned repeat(unsigned value, Step step) {
#pragma unroll 1
  for (int i = 0; i < 100; ++i) value = step(value);
  return value;
}

extern "C" __global__ void treat(const unsigned* items, unsigned* out) {
  const unsigned item = threadIdx.x;
  unsigned value = items[item];
  switch (item % 4) {
    case 0: value = repeat(value, [](unsigned v) { return v * v + 1; }); break;
    case 1: value = repeat(value, [](unsigned v) { return v ^ v << 3; }); break;
    case 2: value = repeat(value, [](unsigned v) { return v + (v >> 5); }); break;
    default: value = repeat(value, [](unsigned v) { return ~v * 7; });
  }
  out[item] = value;
}
