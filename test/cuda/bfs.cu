// Breadth-first search of a random graph: two kernels for each level, until a flag on the device stays clear.
#include <queue>
#include <vector>

#include "check.h"

constexpr int kNodes = 3000, kThreads = 128, kUnseen = -1;

struct Graph {
  const int *first_edge, *targets;
};

__global__ void expand(Graph graph, bool* frontier, bool* reached, const int* level) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= kNodes || !frontier[node]) return;
  frontier[node] = false;
  for (int edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
    if (level[graph.targets[edge]] == kUnseen) reached[graph.targets[edge]] = true;
  }
}

__global__ void advance(bool* frontier, bool* reached, int* level, int depth, bool* grew) {
  const int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= kNodes || !reached[node]) return;
  reached[node] = false;
  frontier[node] = *grew = true;
  level[node] = depth;
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* copy = nullptr;
  OK(cudaMalloc(&copy, values.size() * sizeof(T)));
  OK(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

int main() {
  std::vector<int> first_edge{0}, targets, expected(kNodes, kUnseen);
  for (int node = 0; node < kNodes; ++node) {
    for (int degree = 1 + next_random() % 5; degree > 0; --degree) targets.push_back(next_random() % kNodes);
    first_edge.push_back(targets.size());
  }
  expected[0] = 0;
  const Graph graph{upload(first_edge), upload(targets)};
  int* level = upload(expected);
  bool *frontier, *reached, *grew;
  for (bool** flags : {&frontier, &reached, &grew}) {
    OK(cudaMalloc(flags, kNodes));
    OK(cudaMemset(*flags, 0, kNodes));
  }
  OK(cudaMemset(frontier, 1, 1));

  int depth = 0;
  for (bool again = true; again && !failures;) {
    const int blocks = (kNodes + kThreads - 1) / kThreads;
    OK(cudaMemset(grew, 0, 1));
    expand<<<blocks, kThreads>>>(graph, frontier, reached, level);
    advance<<<blocks, kThreads>>>(frontier, reached, level, ++depth, grew);
    OK(cudaMemcpy(&again, grew, 1, cudaMemcpyDeviceToHost));
  }

  for (std::queue<int> queue({0}); !queue.empty(); queue.pop()) {
    for (int edge = first_edge[queue.front()]; edge < first_edge[queue.front() + 1]; ++edge) {
      if (expected[targets[edge]] != kUnseen) continue;
      expected[targets[edge]] = expected[queue.front()] + 1;
      queue.push(targets[edge]);
    }
  }
  std::vector<int> found(kNodes);
  OK(cudaMemcpy(found.data(), level, kNodes * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(found == expected);
  std::printf("%d launches\n", 2 * depth);
  return failures;
}
