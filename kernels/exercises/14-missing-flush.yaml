# The exercise of lesson 14.
targets:
  texture: &size {width: 128, height: 128}
  copy: *size
  out: *size
launches:
  - pass: paint
    colour: texture
    draws: [{count: 3, vertex_shader: ../draw/screen.vert, fragment_shader: ../draw/haze.frag}]
    barrier: &barrier [flush_rops, invalidate_l1, invalidate_l2]
  - pass: repeat
    colour: copy
    draws:
      - &sample {count: 3, vertex_shader: ../draw/screen.vert, fragment_shader: ../draw/sample.frag, fragment_args: [texture]}
    barrier: *barrier
  - pass: show
    colour: out
    draws: [{<<: *sample, fragment_args: [copy]}]
