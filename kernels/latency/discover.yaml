# Measures the data caches from the inside. It suits GPUs whose last cache is under 2 MiB; for others, raise both sizes.
source: discover.ptx
buffers:
  memory: {type: u8, count: 33554432}
  caches: {type: u32, count: 96}  # for each level: bytes, line, ways and cycles
launches:
  - {kernel: discover, grid: 1, block: 1, args: [memory, 4194304, caches]}
