# The exercise of lesson 8.
source: 8-stale-flag.cu
buffers:
  links: {type: u32, count: 256, iota: {start: 41, mod: 256}}
  flag: {type: u32, count: 1}
  out: {type: u32, count: 2}
launches:
  - {kernel: work_and_watch, grid: 2, block: 1, args: [links, flag, out]}
