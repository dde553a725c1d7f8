# cp.async.cg takes the data from the L2 to shared memory, past the L1 and the registers.
source: reverse.ptx
buffers:
  in: {type: u32, count: 65536, iota: {}}
  out: {type: u32, count: 65536}
launches:
  - {kernel: straight_from_l2, grid: 64, block: 256, args: [in, out]}
