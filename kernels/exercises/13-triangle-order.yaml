# The exercise of lesson 13.
source: ../draw/torus_indices.comp
buffers:
  indices: {type: u32, count: 12288}
targets:
  out: {width: 192, height: 192}
  z: {width: 192, height: 192, format: depth32f}
launches:
  - {kernel: main, grid: 64, args: [indices, 0]}
  - pass: torus
    colour: out
    depth: {target: z, store: dont_care}
    draws:
      - {indices: indices, vertex_shader: ../draw/torus.vert, vertex_args: [0.9, [1, 0.6, 0.2]], fragment_shader: ../draw/colour.frag}
