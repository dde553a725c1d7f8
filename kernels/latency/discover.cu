// Finds the size, line, ways and latency of each data cache, knowing only how long its own loads take. One thread
// links words into a ring, follows it once to fill the caches, and times a second lap. The method needs caches that
// replace their oldest line.
#include <cstdio>

typedef unsigned long long Pointer;

constexpr unsigned kSector = 32, kLongestLine = 256;

__device__ Pointer follow(Pointer at) {
  asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(at)::"memory");
  return at;
}

__device__ Pointer link(char* memory, unsigned length, unsigned stride) {
#pragma unroll 1
  for (unsigned i = 0; i < length; ++i) *(char**)(memory + i * stride) = memory + (i + 1 < length ? i + 1 : 0) * stride;
  __threadfence();
  return Pointer(memory + threadIdx.x);  // the thread's number keeps the address off AMD's scalar path
}

// The cycles of one load, among others with nothing between them.
__device__ __noinline__ unsigned latency_of(char* memory, unsigned bytes) {
  constexpr unsigned kUnrolled = 64, kTimed = 4 * kUnrolled;
  const unsigned length = bytes / 128, warm = (length / kUnrolled + 1) * kUnrolled;
  Pointer at = link(memory, length, 128);
  unsigned began = 0;
#pragma unroll 1
  for (unsigned done = 0; done < warm + kTimed; done += kUnrolled) {
    if (done <= warm) began = clock();
#pragma unroll
    for (unsigned i = 0; i < kUnrolled; ++i) at = follow(at);
  }
  return at ? (unsigned(clock()) - began) / kTimed : 0;
}

struct Lap {
  unsigned slow, quickest;  // how many steps took over `limit` cycles, and the cycles of the quickest
};

// Times each step alone, so these cycles include the clock's own.
__device__ __noinline__ Lap second_lap(char* memory, unsigned length, unsigned stride, unsigned limit) {
  Pointer at = link(memory, length, stride);
  Lap lap{};
  const unsigned warm = length + length / 4;  // the first steps push the L1's dirty lines into the L2
#pragma unroll 1
  for (unsigned i = 0; i < warm + length; ++i) {
    if (i == warm) lap = {0, ~0u};
    const unsigned began = clock();
    if (!(at = follow(at))) break;  // never, but the clock has to wait to find that out
    const unsigned cycles = unsigned(clock()) - began;
    lap = {lap.slow + (cycles > limit), min(lap.quickest, cycles)};
  }
  return lap;
}

struct Cache {
  unsigned bytes, line, ways, cycles;
};

// The first cache that holds a ring of `fits` bytes.
__device__ Cache measure(char* memory, unsigned fits, unsigned most_bytes) {
  const unsigned cycles = latency_of(memory, fits);
  const unsigned limit = second_lap(memory, fits / 128, 128, 0).quickest + cycles / 2;
  const auto misses = [&](unsigned length, unsigned stride) { return second_lap(memory, length, stride, limit).slow; };
  unsigned too_large = 2 * fits;
  const auto bisect = [&](unsigned stride, unsigned precision) {
    while (too_large - fits > precision) {
      const unsigned middle = (fits + too_large) / 2 / stride * stride;
      (misses(middle / stride, stride) ? too_large : fits) = middle;
    }
  };
  while (too_large < most_bytes && !misses(too_large / kSector, kSector)) fits = too_large, too_large *= 2;
  bisect(kSector, fits / 4);

  // Words this far apart take a line each. A quarter more of them than there are lines make most loads miss.
  unsigned line = kLongestLine;
  for (; line > kSector; line /= 2) {
    const unsigned length = too_large / line * 5 / 4;
    if (misses(length, kLongestLine + kSector) > length / 2) break;
  }
  // One line too many overfills one set, and then every line of that set misses.
  bisect(line, line);
  return {fits, line, max(1, misses(fits / line + 1, line)) - 1, cycles};
}

// `memory` has eight times `most_bytes`, which must be over twice the last cache.
extern "C" __global__ void discover(char* memory, unsigned most_bytes, Cache* caches) {
  constexpr unsigned kLeastBytes = 2048, kColumns = 60;
  static const char kBar[kColumns + 1] = "############################################################";
  const unsigned slowest = latency_of(memory, most_bytes);
  printf("footprint  cycles\n");
  for (unsigned bytes = kLeastBytes; bytes <= most_bytes; bytes *= 2) {
    const unsigned cycles = latency_of(memory, bytes);
    printf("%5u KiB  %6u  %s\n", bytes >> 10, cycles, kBar + kColumns - min(kColumns, cycles * kColumns / slowest));
  }
  printf("\n           KiB   line   ways   cycles\n");
  for (unsigned level = 0, fits = kLeastBytes; latency_of(memory, fits) < slowest * 7 / 8; ++level) {
    const Cache cache = caches[level] = measure(memory, fits, most_bytes);
    printf("level %u %6.1f %6u %6u %8u\n", level + 1, cache.bytes / 1024.0, cache.line, cache.ways, cache.cycles);
    fits = (2 * cache.bytes + 1023) / 1024 * 1024;
  }
  printf("memory %30u\n", slowest);
}
