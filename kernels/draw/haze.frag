// A layer of coloured haze, thickest at a place of its own.
#version 450
layout(location = 0) in vec2 place;
layout(location = 1) flat in int layer;
layout(location = 0) out vec4 result;

void main() {
  vec2 away = (place - vec2(0.2 + 0.2 * float(layer), 0.35 + 0.3 * float(layer % 2))) * vec2(4.0, 2.25);
  result = vec4(layer % 3 == 0, layer % 2 == 1, layer >= 2, 0.8 / (1.0 + 4.0 * dot(away, away)));
}
