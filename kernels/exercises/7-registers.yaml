# The exercise of lesson 7.
source: ../registers/mix.ptx
max_registers: 63
buffers:
  links: {type: u32, count: 4194304, random: {seed: 1, min: 0, max: 4194303}}
  out: {type: u32, count: 12288}
launches:
  - {kernel: mix, grid: 32, block: 384, args: [links, 1, out]}
