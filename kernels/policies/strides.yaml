# Too few warps to hide the latency, each with a fixed stride: work for a prefetcher.
source: accesses.ptx
buffers:
  matrix: {type: f32, count: 65536, fill: 1}
  sums: {type: f32, count: 1024}
launches:
  - {kernel: column_sums, grid: [16], block: [64], args: [matrix, sums, 64]}
