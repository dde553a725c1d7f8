// Sums a linked list that is spread over several allocations, in two launches of different lengths, and prints the sums.
#include "check.h"

struct Node {
  Node* next;
  int value;
};
struct Walk {
  char turns;
  Node* first;
};

__constant__ int scale;
__device__ int* sums;

__global__ void walk(Walk how, int index, float bias) {
  int sum = 0;
  for (int turn = 0; turn < how.turns; ++turn) {
    for (const Node* node = how.first; node; node = node->next) sum += scale * node->value;
  }
  sums[index] = sum + static_cast<int>(bias);
}
__global__ void clear() { sums[threadIdx.x] = 0; }

int main(int count, char**) {
  Node* first = nullptr;
  int *results, copied[2];
  const int three = 3;
  OK(cudaMalloc(&results, sizeof copied));
  for (int value = 1; value <= 4; ++value) {
    const Node node{first, value};
    OK(cudaMalloc(&first, 1024));
    OK(cudaMemcpy(++first, &node, sizeof node, cudaMemcpyHostToDevice));
  }
  OK(cudaMemcpyToSymbol(scale, &three, sizeof three));
  OK(cudaMemcpyToSymbol(sums, &results, sizeof results));
  clear<<<1, 2>>>();
  walk<<<1, 1>>>({1, first}, 0, 0.5f);
  walk<<<1, 1>>>({50, first}, 1, 7.5f);
  OK(cudaMemcpy(copied, results, sizeof copied, cudaMemcpyDeviceToHost));
  std::printf("%d %d\n", copied[0], copied[1]);
  return count > 1 ? 5 : failures;
}
