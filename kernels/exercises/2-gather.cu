// Each thread scrambles its number by looking its bytes up in a table, again and again.
extern "C" __global__ void scramble(const unsigned* table, unsigned* out) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = thread;
  for (int round = 0; round < 32; ++round) state = state >> 8 ^ table[state % 256];
  out[thread] = state;
}
