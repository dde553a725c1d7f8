# The exercise of lesson 16.
source: ../draw/spread.comp
defines: {COHERENT: 0}
cache_actions: false
buffers:
  paper: {type: f32, count: 16384, random: {seed: 1, min: 0.8, max: 1}, coherent: true}
  out: {type: f32, count: 4096, coherent: true}
  odd: {type: f32, count: 4096, coherent: true}
launches:
  - &there {kernel: main, grid: [1, 16], args: [paper, out, odd]}
  - &back {kernel: main, grid: [1, 16], args: [paper, odd, out]}
  - *there
  - *back
  - *there
  - *back
