# Four blended layers over the whole screen. The pass loads the colour, and stores the depth too.
targets:
  frame: {width: 640, height: 360}
  z: {width: 640, height: 360, format: depth32f}
launches:
  - pass: haze
    colour: {target: frame, load: load, store: store}
    depth: {target: z, load: clear, store: store}
    draws: [{count: 12, vertex_shader: screen.vert, fragment_shader: haze.frag, blend: alpha}]
