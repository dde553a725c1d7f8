// Block 0 follows links through a small table, and every four steps looks whether block 1 has raised a flag.
extern "C" __global__ void work_and_watch(const unsigned* links, unsigned* flag, unsigned* out) {
  unsigned at = 0, has_seen = 0;
  if (blockIdx.x == 1) {
    for (int step = 0; step < 64; ++step) at = links[at];
    *flag = 1 + at;
    return;
  }
#pragma unroll 1
  for (int turn = 0; turn < 100; ++turn) {
    __threadfence();
    has_seen |= flag[at / 256];  // always flag[0], but the compiler cannot tell
    for (int step = 0; step < 4; ++step) at = links[at];
  }
  out[0] = at;
  out[1] = has_seen;
}
