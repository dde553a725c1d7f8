# Every core reads the same 64 KiB several times: too much for the first cache of an RDNA GPU, but not for its mid-level.
source: reread.ptx
buffers:
  in: {type: f32, count: 16384, fill: 1}
  sums: {type: f32, count: 20480}
  cycles: {type: u32, count: 40}
launches:
  - {kernel: reread_16, grid: 40, block: 512, args: [in, 65536, 1, sums, cycles]}
