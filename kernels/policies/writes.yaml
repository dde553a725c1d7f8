# A warp reads a line that it has just written: first one that was in the L1, then one that was not.
# Vary l1.write_policy, l1.write_allocate and l2.write_policy.
source: accesses.ptx
buffers:
  present: {type: s32, count: 32}
  absent: {type: s32, count: 32}
  out: {type: s32, count: 32}
launches:
  - {kernel: read_write_read, grid: 1, block: 32, args: [present, present, out]}
  - {kernel: write_read, grid: 1, block: 32, args: [absent, absent, out]}
