# Random words of an 8 KiB table for each block, which it first copies to shared memory.
source: gather.ptx
buffers:
  tables: {type: f32, count: 122880, random: {seed: 1, min: 0, max: 1}}
  sums: {type: f32, count: 7680}
launches:
  - {kernel: from_shared, grid: 60, block: 128, shared_bytes: 8192, args: [tables, 2048, 2048, 64, sums]}
