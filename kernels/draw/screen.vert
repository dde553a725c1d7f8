// Each triangle covers the whole screen, and is nearer than the one before.
#version 450
layout(location = 0) out vec2 place;
layout(location = 1) flat out int layer;

void main() {
  layer = gl_VertexIndex / 3;
  place = vec2(gl_VertexIndex % 3 == 1 ? 2.0 : 0.0, gl_VertexIndex % 3 == 2 ? 2.0 : 0.0);
  gl_Position = vec4(2.0 * place - 1.0, 1.0 / float(layer + 2), 1.0);
}
