#version 450
layout(binding = 0) readonly buffer Cells { float cells[]; };
layout(location = 0) out vec4 result;

void main() {
  float wet = cells[uint(gl_FragCoord.y) / 2 * 64 + uint(gl_FragCoord.x) / 2];
  result = vec4(1.0 - wet, 1.0 - 0.8 * wet, 1.0 - 0.3 * wet, 1.0);
}
