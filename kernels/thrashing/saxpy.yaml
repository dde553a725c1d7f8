# A stream: nothing is read twice.
source: thrashing.ptx
buffers:
  x: {type: f32, count: 1048576, random: {seed: 1, min: -1, max: 1}}
  y: {type: f32, count: 1048576, random: {seed: 2, min: -1, max: 1}}
launches:
  - {kernel: saxpy, grid: [1024], block: [256], args: [x, y, 2.0]}
