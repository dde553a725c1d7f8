# Random words of an 8 KiB table for each block, through the texture cache.
source: gather.ptx
buffers:
  tables: {type: f32, count: 122880, random: {seed: 1, min: 0, max: 1}}
  sums: {type: f32, count: 7680}
textures:
  flat: {buffer: tables}
launches:
  - {kernel: from_texture, grid: 60, block: 128, args: [flat, 2048, 2048, 64, sums]}
