# A torus whose triangles come in patches of 32.
source: torus_indices.comp
buffers:
  indices: {type: u32, count: 12288}
targets:
  frame: {width: 192, height: 192}
  z: {width: 192, height: 192, format: depth32f}
launches:
  - {kernel: main, grid: 64, args: [indices, 2]}
  - pass: torus
    colour: frame
    depth: {target: z, store: dont_care}
    draws:
      - {indices: indices, vertex_shader: torus.vert, vertex_args: [0.9, [1, 0.6, 0.2]], fragment_shader: colour.frag}
