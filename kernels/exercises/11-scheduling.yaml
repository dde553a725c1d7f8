# The exercise of lesson 11.
source: ../scheduling/revisit.ptx
buffers:
  patches: {type: u32, count: 12288, iota: {}}
  out: {type: u32, count: 1024}
launches:
  - {kernel: revisit, grid: 1, block: [32, 32], args: [patches, 12, 32, out]}
