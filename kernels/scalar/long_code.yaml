# A long loop of arithmetic, for the instruction cache and the pipes.
source: polynomial.ptx
buffers:
  x: {type: f32, count: 4608, random: {seed: 2, min: -1, max: 1}}
  y: {type: f32, count: 4608}
launches:
  - {kernel: unrolled, grid: 36, block: 128, args: [8, x, y]}
