# The exercise of lesson 2.
source: 2-gather.cu
buffers:
  table: {type: u32, count: 256, random: {seed: 1, min: 0, max: 4294967295}}
  out: {type: u32, count: 3840}
launches:
  - {kernel: scramble, grid: 30, block: 128, args: [table, out]}
