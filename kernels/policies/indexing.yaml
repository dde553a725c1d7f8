# Ten laps of sixteen lines 4 KiB apart. Vary l1.indexing on gtx580: `modulo` puts them all in one set.
source: accesses.ptx
buffers:
  data: {type: s32, count: 16384}
  list: {type: s32, coherent: true, count: 160, iota: {mod: 16}}
  out: {type: s32, count: 1}
launches:
  - {kernel: follow_list, grid: 1, block: 1, args: [data, 1024, list, 160, out]}
