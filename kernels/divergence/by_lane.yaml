# Half of the threads take each way: every other lane.
source: branch.ptx
buffers:
  out: {type: u32, count: 64}
launches:
  - {kernel: branch, grid: 1, block: 64, args: [1, 40, out]}
