# The exercise of lesson 4.
source: 4-bilinear.cu
buffers:
  texels: {type: f32, count: 18496, iota: {mod: 251}}
  out: {type: f32, count: 16384}
textures:
  image: {buffer: texels, width: 136, height: 136, filter: point}
launches:
  - {kernel: blur, grid: [4, 16], block: [32, 8], args: [image, out]}
