# Random words of a 32 KiB table on one core. Whether it stays in the L1 depends on shared_carveout_kib.
source: gather.ptx
buffers:
  tables: {type: f32, count: 8192, random: {seed: 1, min: 0, max: 1}}
  sums: {type: f32, count: 256}
launches:
  - {kernel: from_global, grid: 1, block: 256, args: [tables, 8192, 0, 128, sums]}
