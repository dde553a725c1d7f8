# Four blended layers over the whole screen. The pass clears both targets, and keeps only the colour.
targets:
  frame: {width: 640, height: 360}
  z: {width: 640, height: 360, format: depth32f}
launches:
  - pass: haze
    colour: {target: frame, load: clear, store: store}
    depth: {target: z, load: clear, store: dont_care}
    draws: [{count: 12, vertex_shader: screen.vert, fragment_shader: haze.frag, blend: alpha}]
