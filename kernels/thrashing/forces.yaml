# All warps share a few lines, and mostly compute.
source: thrashing.ptx
buffers:
  bodies: {type: f32, count: 98304, random: {seed: 1, min: -1, max: 1}}
  force: {type: f32, count: 24576}
launches:
  - {kernel: forces, grid: [96], block: [256], args: [bodies, force, 128]}
