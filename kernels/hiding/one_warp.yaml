# One warp, with one load in flight.
source: rows.ptx
buffers:
  table: {type: u32, count: 4096, iota: {}}
  sums: {type: u32, count: 32}
launches:
  - {kernel: one_load, grid: 1, block: [32, 1], args: [table, sums]}
