// Each thread looks up scattered words of a large table, and with each word two of a small table.
constexpr unsigned kLarge = 65536, kSmall = 1024;

extern "C" __global__ void look_up(const unsigned* large, const unsigned* small, unsigned* out) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned hash = thread * 2654435761u, sum = 0;
  for (int i = 0; i < 16; ++i) {
    hash = hash * 1664525 + 1013904223;
    const unsigned word = large[(hash >> 12) % kLarge];
    sum += small[word % kSmall] + small[word / kSmall % kSmall];
  }
  out[thread] = sum;
}
