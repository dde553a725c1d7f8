# One core reads a flag, and another sets it. With the cache actions between launches left out, as when a program lacks
# a memory barrier, the first core still sees the old value; after them it sees the new one.
source: flag.ptx
buffers:
  flag: {type: u32, count: 1}
  before: {type: u32, count: 1}
  without_actions: {type: u32, count: 1}
  with_actions: {type: u32, count: 1}
launches:
  - {kernel: copy_flag, grid: 1, block: 1, args: [flag, before]}
  - {kernel: set_flag, grid: 2, block: 1, args: [flag], cache_actions: false}
  - {kernel: copy_flag, grid: 1, block: 1, args: [flag, without_actions], cache_actions: false}
  - {kernel: copy_flag, grid: 1, block: 1, args: [flag, with_actions]}
