# Each thread rereads its own line of features for each centre.
source: thrashing.ptx
buffers:
  points: {type: f32, count: 786432, random: {seed: 1, min: -1, max: 1}}
  centres: {type: f32, count: 128, random: {seed: 2, min: -1, max: 1}}
  nearest: {type: s32, count: 24576}
launches:
  - {kernel: nearest_centre, grid: [96], block: [256], args: [points, centres, nearest, 32, 4]}
