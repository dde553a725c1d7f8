# A kernel that wants many registers. Vary max_registers to trade them for resident warps.
source: mix.ptx
buffers:
  links: {type: u32, count: 4194304, random: {seed: 1, min: 0, max: 4194303}}
  out: {type: u32, count: 16384}
launches:
  - {kernel: mix, grid: 64, block: 256, args: [links, 1, out]}
