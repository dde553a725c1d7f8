# The exercise of lesson 9.
source: 9-divergence.cu
buffers:
  items: {type: u32, count: 128, random: {seed: 1, min: 0, max: 1000000}}
  out: {type: u32, count: 128}
launches:
  - {kernel: treat, grid: 1, block: 128, args: [items, out]}
