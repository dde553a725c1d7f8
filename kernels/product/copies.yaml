source: product.ptx
buffers:
  a: {type: f16, count: 1048576, random: {seed: 1, min: -1, max: 1}}
  b: {type: f16, count: 1048576, random: {seed: 2, min: -1, max: 1}}
  c: {type: f32, count: 65536}
launches:
  - {kernel: with_copies, grid: [4, 4], block: 128, shared_bytes: 98352, args: [a, b, c, 4096]}
