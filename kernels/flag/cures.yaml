# A flag passed between two cores, and read in seven ways.
source: flag.ptx
buffers:
  flags: {type: u32, count: 224}
  coherent_flags: {type: u32, count: 224, coherent: true}
  steps: {type: u32, count: 7}
  seen: {type: u32, count: 7}
launches:
  - {kernel: pass_flag, grid: 2, block: 1, args: [0, flags, steps, seen]}
  - {kernel: pass_flag, grid: 2, block: 1, args: [1, flags, steps, seen]}
  - {kernel: pass_flag, grid: 2, block: 1, args: [2, flags, steps, seen]}
  - {kernel: pass_flag, grid: 2, block: 1, args: [3, flags, steps, seen]}
  - {kernel: pass_flag, grid: 2, block: 1, args: [4, flags, steps, seen]}
  - {kernel: pass_flag, grid: 2, block: 1, args: [5, flags, steps, seen]}
  - {kernel: pass_flag, grid: 2, block: 1, args: [6, coherent_flags, steps, seen]}
