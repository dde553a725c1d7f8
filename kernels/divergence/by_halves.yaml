# Half of the threads take each way: 16 lanes in a row of each warp.
source: branch.ptx
buffers:
  out: {type: u32, count: 64}
launches:
  - {kernel: branch, grid: 1, block: 64, args: [16, 40, out]}
