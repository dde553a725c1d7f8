# The exercise of lesson 1.
source: 1-bypass.cu
buffers:
  large: {type: u32, count: 65536, random: {seed: 1, min: 0, max: 1048575}}
  small: {type: u32, count: 1024, iota: {}}
  out: {type: u32, count: 4096}
launches:
  - {kernel: look_up, grid: 16, block: 256, args: [large, small, out]}
