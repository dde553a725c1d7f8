# Eight dispatches, each reading what the last one wrote. Nothing is invalidated, but what they share is coherent.
source: spread.comp
defines: {COHERENT: 1}
cache_actions: false
buffers:
  paper: {type: f32, count: 16384, random: {seed: 1, min: 0.8, max: 1}}
  even: {type: f32, count: 4096}
  odd: {type: f32, count: 4096}
targets:
  frame: {width: 128, height: 128}
launches:
  - &there {kernel: main, grid: [1, 16], args: [paper, even, odd]}
  - &back {kernel: main, grid: [1, 16], args: [paper, odd, even]}
  - *there
  - *back
  - *there
  - *back
  - *there
  - *back
  - pass: show
    cache_actions: true
    colour: frame
    draws: [{count: 3, vertex_shader: screen.vert, fragment_shader: stain.frag, fragment_args: [even]}]
