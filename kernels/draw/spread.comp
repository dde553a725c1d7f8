// One step of a stain that runs up and down 64 x 64 cells, as far as the paper's fibres carry it.
#version 450
layout(local_size_x = 64, local_size_y = 4) in;
layout(binding = 0) readonly buffer Paper { vec4 fibres[]; };
#if COHERENT
layout(binding = 1) coherent buffer Before { float before[]; };
#else
layout(binding = 1) buffer Before { float before[]; };
#endif
layout(binding = 2) writeonly buffer After { float after[]; };

void main() {
  uint cell = gl_GlobalInvocationID.y * 64 + gl_GlobalInvocationID.x;
  float above = before[(cell - 3 * 64) % 4096], below = before[(cell + 3 * 64) % 4096];
  float carried = dot(fibres[cell], vec4(0.25)) * max(above, below);
  after[cell] = distance(vec2(gl_GlobalInvocationID.xy), vec2(32.0)) < 9.0 ? 1.0 : carried;
}
