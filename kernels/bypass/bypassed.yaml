# ../scattered.yaml, with every load going around the L1.
source: ../scattered.ptx
load_cache: cg
buffers:
  table: {type: f32, count: 65536, random: {seed: 1, min: 0, max: 1}}
  indices: {type: s32, count: 131072, random: {seed: 2, min: 0, max: 65535}}
  sums: {type: f32, count: 8192}
launches:
  - {kernel: scattered, grid: 32, block: 256, args: [table, indices, 131072, sums]}
