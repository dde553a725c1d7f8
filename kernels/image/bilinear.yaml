# Shifts an image by a quarter of a texel, blending four texels for each pixel.
source: sample.ptx
buffers:
  texels: {type: f32, count: 65536, iota: {}}
  out: {type: f32, count: 65536}
textures:
  image: {buffer: texels, width: 256, height: 256, filter: linear}
launches:
  - {kernel: sample, grid: [8, 8], block: [32, 32], args: [image, 256, out]}
