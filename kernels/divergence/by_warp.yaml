# Half of the threads take each way, and the lanes of a warp agree.
source: branch.ptx
buffers:
  out: {type: u32, count: 64}
launches:
  - {kernel: branch, grid: 1, block: 64, args: [32, 40, out]}
