# The counter is in the global data share, which only AMD's GPUs have.
source: tickets.ptx
buffers:
  counter: {type: u32, count: 1, space: gds}
  tickets: {type: u32, count: 1024}
launches:
  - {kernel: take_tickets, grid: 128, block: 256, args: [counter, tickets]}
