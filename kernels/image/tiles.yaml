# A column of a tiled image lies in a few cache lines; in memory laid out by rows, each texel is in another.
source: sample.ptx
buffers:
  texels: {type: f32, count: 65536, iota: {}}
  from_image: {type: f32, count: 256}
  from_rows: {type: f32, count: 256}
textures:
  image: {buffer: texels, width: 256, height: 256}
  rows: {buffer: texels}
launches:
  - {kernel: column_of_image, grid: 1, block: 256, args: [image, from_image]}
  - {kernel: column_of_rows, grid: 1, block: 256, args: [rows, 256, from_rows]}
