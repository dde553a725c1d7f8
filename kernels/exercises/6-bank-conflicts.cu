// Each thread draws random numbers, counts in bins of its own how many leading zeros they have, and weighs the counts.
constexpr int kThreads = 256, kBins = 32;

extern "C" __global__ void count_zeros(unsigned* out) {
  __shared__ unsigned counts[kThreads][kBins];
  const auto count = [&](int bin) -> unsigned& { return counts[threadIdx.x][bin]; };
  for (int bin = 0; bin < kBins; ++bin) count(bin) = 0;
  unsigned number = threadIdx.x * 2654435761u, weight = 0;
  for (int i = 0; i < 100; ++i) {
    number = number * 1664525 + 1013904223;
    ++count(__clz(number | 1));
  }
  for (int bin = 0; bin < kBins; ++bin) weight += bin * count(bin);
  out[threadIdx.x] = weight;
}
