# Reads 320 KiB four times: a little more than an H100's L1 holds.
source: sum_passes.ptx
buffers:
  data: {type: u32, count: 81920, iota: {}}
  sums: {type: u32, count: 512}
launches:
  - {kernel: sum_passes, grid: [1], block: [512], args: [data, 81920, 4, sums]}
