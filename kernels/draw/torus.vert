// A torus of 64 x 32 vertices, made from their numbers alone.
#version 450
layout(push_constant) uniform Constants { float tilt; vec3 tint; };
layout(location = 0) out vec3 colour;

void main() {
  float around = 6.2831853 * float(gl_VertexIndex % 64) / 64.0, across = 6.2831853 * float(gl_VertexIndex / 64) / 32.0;
  vec3 outward = vec3(cos(around), sin(around), 0.0);
  vec3 normal = cos(across) * outward + vec3(0.0, 0.0, sin(across));
  mat3 turn = mat3(1.0, 0.0, 0.0, 0.0, cos(tilt), sin(tilt), 0.0, -sin(tilt), cos(tilt));
  vec3 position = turn * (0.65 * outward + 0.25 * normal);
  gl_Position = vec4(position.xy, 0.5 + 0.5 * position.z, 1.0);
  colour = tint * (0.25 + 0.75 * max(dot(turn * normal, vec3(-0.48, -0.6, -0.64)), 0.0));
}
