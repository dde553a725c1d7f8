# One line in each of 8, 32 and 128 pages of 2 MiB. On gtx580 they fit the first TLB, the second, and neither.
source: accesses.ptx
load_cache: cg
buffers:
  data: {type: s32, count: 67200000}
  few: {type: s32, count: 1024, iota: {mod: 8}}
  more: {type: s32, count: 1024, iota: {mod: 32}}
  many: {type: s32, count: 1024, iota: {mod: 128}}
  out: {type: s32, count: 1}
launches:
  - {kernel: follow_list, grid: 1, block: 1, args: [data, 524320, few, 1024, out]}
  - {kernel: follow_list, grid: 1, block: 1, args: [data, 524320, more, 1024, out]}
  - {kernel: follow_list, grid: 1, block: 1, args: [data, 524320, many, 1024, out]}
