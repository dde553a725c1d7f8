# Lines 4 KiB apart share one set, of four ways, in the L1 of gtx580. Vary l1.replacement.
# The lists are coherent, which keeps them out of the L1.
source: accesses.ptx
buffers:
  data: {type: s32, count: 16384}
  one_hot_line: {type: s32, coherent: true, values: [0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0, 8, 0]}  # bad for FIFO
  loop_of_five: {type: s32, coherent: true, count: 100, iota: {mod: 5}}                   # the worst case of LRU
  scan_between: {type: s32, coherent: true, values: [0, 1, 0, 1, 2, 3, 4, 5, 0, 1]}       # what RRIP is for
  out: {type: s32, count: 1}
launches:
  - {kernel: follow_list, grid: 1, block: 1, args: [data, 1024, one_hot_line, 17, out]}
  - {kernel: follow_list, grid: 1, block: 1, args: [data, 1024, loop_of_five, 100, out]}
  - {kernel: follow_list, grid: 1, block: 1, args: [data, 1024, scan_between, 10, out]}
