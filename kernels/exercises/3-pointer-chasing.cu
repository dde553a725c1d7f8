// One thread links 16 nodes into a ring, and walks round it. A node must have at least 4 KiB.
struct Node {
  unsigned next, value;
  char rest[4096 - 8];
};
static_assert(sizeof(Node) >= 4096);

extern "C" __global__ void walk(Node* nodes, unsigned count, unsigned* out) {
  for (unsigned i = 0; i < count; ++i) {
    nodes[i].next = (i + 5) % count;
    nodes[i].value = i * i;
  }
  unsigned sum = 0;
  for (unsigned step = 0, at = 0; step < 500; ++step, at = nodes[at].next) sum += nodes[at].value;
  *out = sum;
}
