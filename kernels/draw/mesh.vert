// Tilts a mesh that lies within 1 of the origin, and lights it.
#version 450
layout(push_constant) uniform Constants { float tilt; vec3 tint; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 colour;

void main() {
  mat3 turn = mat3(1.0, 0.0, 0.0, 0.0, cos(tilt), sin(tilt), 0.0, -sin(tilt), cos(tilt));
  gl_Position = vec4((turn * position).xy, 0.5 + 0.5 * (turn * position).z, 1.0);
  colour = tint * (0.25 + 0.75 * max(dot(turn * normal, vec3(-0.48, -0.6, -0.64)), 0.0));
}
