# The exercise of lesson 5.
source: 5-stencil.cu
shared_carveout_kib: 16
buffers:
  in: {type: u32, count: 147456, random: {seed: 1, min: 0, max: 255}}
  out: {type: u32, count: 131072}
launches:
  - {kernel: sum_down, grid: [16, 32], block: [32, 8], args: [in, out]}
