# The exercise of lesson 15.
targets:
  out: {width: 640, height: 480}
  z: {width: 640, height: 480, format: depth32f}
launches:
  - pass: sky
    colour: {target: out, load: load}
    depth: {target: z, load: load, store: store}
    draws: [{count: 3, vertex_shader: ../draw/screen.vert, fragment_shader: ../draw/haze.frag, depth_test: always}]
