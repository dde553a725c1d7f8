// Lists the torus's 4,096 triangles in one of three orders.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Indices { uint indices[]; };
layout(push_constant) uniform Constants { uint order; };
const uint kShuffled = 0, kRows = 1, kPatches = 2;

uint vertex(uint x, uint y) { return x % 64 + y % 32 * 64; }

void main() {
  uint place = gl_GlobalInvocationID.x;
  uint triangle = order == kShuffled ? place * 1237 % 4096 : place;
  uint cell = triangle / 2, x = cell % 64, y = cell / 64;
  if (order == kPatches) {  // of 4 x 4 cells
    x = cell / 16 % 16 * 4 + cell % 4;
    y = cell / 256 * 4 + cell / 4 % 4;
  }
  indices[3 * place] = triangle % 2 == 0 ? vertex(x, y) : vertex(x + 1, y + 1);
  indices[3 * place + 1] = triangle % 2 == 0 ? vertex(x + 1, y) : vertex(x, y + 1);
  indices[3 * place + 2] = triangle % 2 == 0 ? vertex(x, y + 1) : vertex(x + 1, y);
}
