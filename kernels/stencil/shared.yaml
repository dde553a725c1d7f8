# The stencil reads a tile in shared memory, of which there is plenty.
source: stencil.ptx
shared_carveout_kib: 96
buffers:
  in: {type: f32, count: 348160, random: {seed: 1, min: 0, max: 1}}  # 320 x 1088, with the margins
  out: {type: f32, count: 262144}
launches:
  - {kernel: through_shared, grid: [8, 32], block: [32, 8], args: [in, out]}
