# A matrix product whose reuse is in shared memory.
source: thrashing.ptx
buffers:
  a: {type: f32, count: 65536, random: {seed: 1, min: -1, max: 1}}
  b: {type: f32, count: 65536, random: {seed: 2, min: -1, max: 1}}
  c: {type: f32, count: 65536}
launches:
  - {kernel: tiled_product, grid: [16, 16], block: [16, 16], args: [a, b, c, 256]}
