# Coefficients in global memory. On AMD's GPUs these loads go through the scalar cache.
source: polynomial.ptx
buffers:
  terms: {type: f32, count: 256, random: {seed: 1, min: -1, max: 1}}
  x: {type: f32, count: 4608, random: {seed: 2, min: -1, max: 1}}
  y: {type: f32, count: 4608}
launches:
  - {kernel: from_global, grid: 36, block: 128, args: [terms, 256, x, y]}
