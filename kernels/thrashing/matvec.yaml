# Each thread walks its own row, a word at a time.
source: thrashing.ptx
buffers:
  matrix: {type: f32, count: 2359296, random: {seed: 1, min: -1, max: 1}}
  x: {type: f32, count: 96, random: {seed: 2, min: -1, max: 1}}
  y: {type: f32, count: 24576}
launches:
  - {kernel: matrix_vector, grid: [96], block: [256], args: [matrix, x, y, 96]}
