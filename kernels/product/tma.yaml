source: product.ptx
buffers:
  a: {type: f16, count: 1048576, random: {seed: 1, min: -1, max: 1}}
  b: {type: f16, count: 1048576, random: {seed: 2, min: -1, max: 1}}
  c: {type: f32, count: 65536}
tensor_maps:
  tiles_of_a: {buffer: a, dims: [4096, 256], strides: [8192], box: [64, 64], swizzle: 128}
  tiles_of_b: {buffer: b, dims: [4096, 256], strides: [8192], box: [64, 64], swizzle: 128}
launches:
  - {kernel: with_tma, grid: [4, 4], block: 128, shared_bytes: 98352, args: [tiles_of_a, tiles_of_b, c, 4096]}
