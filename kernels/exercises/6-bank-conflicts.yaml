# The exercise of lesson 6.
source: 6-bank-conflicts.cu
buffers:
  out: {type: u32, count: 256}
launches:
  - {kernel: count_zeros, grid: 1, block: 256, args: [out]}
