# Every block reads the same 8 KiB texture, so cores that share a texture cache fetch it once.
source: gather.ptx
buffers:
  tables: {type: f32, count: 2048, random: {seed: 1, min: 0, max: 1}}
  sums: {type: f32, count: 3840}
textures:
  flat: {buffer: tables}
launches:
  - {kernel: from_texture, grid: 30, block: 128, args: [flat, 2048, 0, 16, sums]}
