// Block 0 reads a flag, which brings it into its core's L1. Block 1, on another core, then sets it, and block 0 reads
// it again. Each launch makes that second read in another way, with a flag of its own.
#include <cstdio>

enum Way { kPlain, kCacheGlobal, kVolatile, kAcquire, kFence, kAtomic, kCoherentBuffer };
__device__ const char kNames[][24] = {"a plain load",    "ld.cg",     "a volatile load",  "ld.acquire.gpu",
                                      "a fence, a load", "an atomic", "a coherent buffer"};
constexpr int kWordsInLine = 32;

__device__ unsigned read_flag(unsigned* flag, Way way) {
  unsigned value;
  switch (way) {
    case kCacheGlobal: return __ldcg(flag);
    case kVolatile: return *(volatile unsigned*)flag;
    case kAcquire: asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory"); return value;
    case kFence: __threadfence(); return *flag;
    case kAtomic: return atomicOr(flag, 0);
    default: return *flag;
  }
}

// `steps` keeps the two blocks in order, and does nothing to the L1.
extern "C" __global__ void pass_flag(Way way, unsigned* flags, volatile unsigned* steps, unsigned* seen) {
  unsigned* flag = flags + way * kWordsInLine + threadIdx.x;  // the thread's number avoids AMD's scalar path
  if (blockIdx.x == 1) {
    while (steps[way] != 1) {
    }
    *flag = 1;
    __threadfence();
    steps[way] = 2;
    return;
  }
  steps[way] = 1 + *flag;
  unsigned step;
  while ((step = steps[way]) < 2) {
  }
  seen[way] = read_flag(flag + step / 4, way);  // the same flag, but the compiler cannot tell
  printf("%-18s sees %u: %s\n", kNames[way], seen[way], seen[way] ? "fresh" : "stale");
}

// One launch of this brings the flag into each core's L1, and the next shows whether it is still there.
extern "C" __global__ void copy_flag(const unsigned* flag, unsigned* seen) { *seen = *flag; }
extern "C" __global__ void set_flag(unsigned* flag) {
  if (blockIdx.x == 1) *flag = 1;
}
