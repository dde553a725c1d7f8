# The exercise of lesson 10.
source: 10-latency-hiding.cu
buffers:
  links: {type: u32, count: 65536, iota: {start: 1184, mod: 65536}}
  out: {type: u32, count: 32}
launches:
  - {kernel: follow, grid: 1, block: 32, args: [links, out]}
