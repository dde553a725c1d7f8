# Draws a torus into a texture three times, and shows the texture after each. Two of the barriers lack a step.
source: torus_indices.comp
buffers:
  indices: {type: u32, count: 12288}
targets:
  texture: &size {width: 256, height: 256}
  z: {<<: *size, format: depth32f}
  first: *size
  second: *size
  third: *size
launches:
  - {kernel: main, grid: 64, args: [indices, 2]}
  - pass: red
    <<: &to_texture {colour: texture, depth: {target: z, store: dont_care}}
    draws:
      - <<: &torus {indices: indices, vertex_shader: torus.vert, fragment_shader: colour.frag}
        vertex_args: [0.3, [1, 0.2, 0.2]]
  - pass: show_first
    colour: first
    draws: &show [{count: 3, vertex_shader: screen.vert, fragment_shader: sample.frag, fragment_args: [texture]}]
    barrier: [flush_rops, invalidate_l1]  # enough, since nothing samples its target
  - pass: green
    <<: *to_texture
    draws: [{<<: *torus, vertex_args: [0.8, [0.2, 1, 0.2]]}]
    barrier: [flush_rops, invalidate_l1]
  - {pass: show_second, colour: second, draws: *show}
  - pass: blue
    <<: *to_texture
    draws: [{<<: *torus, vertex_args: [1.2, [0.3, 0.5, 1]]}]
    barrier: [invalidate_l1, invalidate_l2]
  - {pass: show_third, colour: third, draws: *show}
