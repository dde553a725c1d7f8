# A warp reads one double, then doubles 64 bytes apart. Vary load_store.coalescing.
source: accesses.ptx
buffers:
  data: {type: f64, count: 256}
  out: {type: f64, count: 32}
launches:
  - {kernel: read_doubles, grid: 1, block: 32, args: [data, 0, out]}
  - {kernel: read_doubles, grid: 1, block: 32, args: [data, 8, out]}
