# Coefficients in constant memory.
source: polynomial.ptx
buffers:
  terms: {type: f32, count: 256, random: {seed: 1, min: -1, max: 1}, symbol: coefficients}
  x: {type: f32, count: 4608, random: {seed: 2, min: -1, max: 1}}
  y: {type: f32, count: 4608}
launches:
  - {kernel: from_constant, grid: 36, block: 128, args: [256, x, y]}
