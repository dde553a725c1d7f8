# Reads 5 MiB twice: too much for the L2 of rx6900xt or hd530, but not for the cache behind it.
source: stream.ptx
buffers:
  data: {type: f64, count: 655360}
launches:
  - &read {kernel: stream_read, grid: 2560, block: 256, args: [data, data, data, data, 0]}
  - *read
