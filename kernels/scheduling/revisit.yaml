# Sixteen warps on one core, each of which keeps coming back to 2 KiB of its own.
source: revisit.ptx
buffers:
  patches: {type: u32, count: 8192, iota: {}}
  sums: {type: u32, count: 512}
launches:
  - {kernel: revisit, grid: 1, block: [32, 16], args: [patches, 16, 32, sums]}
