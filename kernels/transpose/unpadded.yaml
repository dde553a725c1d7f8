# A transpose through a tile whose rows are 32 words long.
source: transpose.ptx
buffers:
  in: {type: f32, count: 262144, iota: {}}
  out: {type: f32, count: 262144}
launches:
  - {kernel: unpadded, grid: [16, 16], block: [32, 8], args: [in, 512, out]}
