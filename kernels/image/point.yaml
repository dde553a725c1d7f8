# Copies an image, taking the nearest texel for each pixel.
source: sample.ptx
buffers:
  texels: {type: f32, count: 65536, iota: {}}
  out: {type: f32, count: 65536}
textures:
  image: {buffer: texels, width: 256, height: 256, filter: point}
launches:
  - {kernel: sample, grid: [8, 8], block: [32, 32], args: [image, 256, out]}
