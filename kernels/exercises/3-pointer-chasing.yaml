# The exercise of lesson 3.
source: 3-pointer-chasing.cu
buffers:
  nodes: {type: u8, count: 262144}
  out: {type: u32, count: 1}
launches:
  - {kernel: walk, grid: 1, block: 1, args: [nodes, 16, out]}
