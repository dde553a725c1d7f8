# Each thread walks its own list of edges, which lead into a small table.
source: thrashing.ptx
buffers:
  edges: {type: s32, count: 786432, random: {seed: 1, min: 0, max: 1023}}
  levels: {type: s32, count: 1024, random: {seed: 2, min: 0, max: 99}}
  lowest: {type: s32, count: 24576}
launches:
  - {kernel: lowest_neighbour, grid: [96], block: [256], args: [edges, levels, lowest, 32]}
