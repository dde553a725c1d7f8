# A load and a store take the data to shared memory, by way of the L1 and the registers.
source: reverse.ptx
buffers:
  in: {type: u32, count: 65536, iota: {}}
  out: {type: u32, count: 65536}
launches:
  - {kernel: through_registers, grid: 64, block: 256, args: [in, out]}
