// The asynchronous device, rule by rule: the first argument chooses one.
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <mutex>
#include <thread>
#include <vector>

#include "check.h"

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void relay(volatile int* words) {
  words[2] = 1;
  __threadfence_system();
  while (words[0] == 0) {
  }
  words[1] = words[0] + 1;
}
__global__ void set(volatile int* word, int value) { *word = value; }

__global__ void read_all(const uint4* from, int* out, int count) {
  unsigned sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) sum += from[i].x + from[i].w;
  if (sum) *out = 1;
}

// As cooperative groups do it: the driver leaves the address of a barrier in two special registers.
__global__ void pass_on(int* mine, int* seen) {
  unsigned high, low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  auto* arrivals = reinterpret_cast<unsigned*>(static_cast<unsigned long long>(high) << 32 | low) + 1;
  mine[blockIdx.x] = 10 + blockIdx.x;
  __threadfence();
  for (atomicAdd(arrivals, 1); atomicAdd(arrivals, 0) < gridDim.x;) {
  }
  seen[blockIdx.x] = static_cast<volatile int*>(mine)[(blockIdx.x + 1) % gridDim.x];
}

cudaStream_t streams[4];
int* number;

int read_number() {
  int value = -1;
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpy(&value, number, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

template <class Work>
float microseconds(Work work) {
  cudaEvent_t start, end;
  float milliseconds = 0;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaDeviceSynchronize());
  OK(cudaEventRecord(start));
  work();
  OK(cudaEventRecord(end));
  OK(cudaEventSynchronize(end));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  return milliseconds * 1000;
}

void order() {
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  spin<<<1, 1, 0, streams[0]>>>(50000);
  append<<<1, 1, 0, streams[0]>>>(number, 2);
  OK(cudaEventRecord(event, streams[0]));
  append<<<1, 1, 0, streams[1]>>>(number, 1);
  OK(cudaStreamWaitEvent(streams[1], event));
  append<<<1, 1, 0, streams[1]>>>(number, 3);
  append<<<1, 1>>>(number, 4);
  append<<<1, 1, 0, streams[2]>>>(number, 5);
  CHECK(cudaEventQuery(event) == cudaErrorNotReady && cudaGetLastError() == cudaSuccess);
  int polls = 0;
  while (cudaStreamQuery(streams[2]) == cudaErrorNotReady) ++polls;
  CHECK(polls > 0 && read_number() == 12345);
}

void overlap() {
  const float one = microseconds([] { spin<<<1, 1, 0, streams[0]>>>(100000); });
  const float four = microseconds([] {
    for (const cudaStream_t stream : streams) spin<<<1, 1, 0, stream>>>(100000);
  });
  CHECK(one > 50 && four < 1.3f * one);
  int* words;
  OK(cudaMalloc(&words, 12));
  relay<<<1, 1, 0, streams[0]>>>(words);
  set<<<1, 1, 0, streams[1]>>>(words, 41);
  OK(cudaMemcpy(number, words + 1, 4, cudaMemcpyDeviceToDevice));
  CHECK(read_number() == 42);
}

// The host dawdles for a different time on each run.
void repeatable() {
  std::printf("%.3f\n", microseconds([] {
                for (int turn = 0; turn < 8; ++turn) {
                  spin<<<200, 1024, 0, streams[turn % 4]>>>(2000 + 500 * turn);
                  usleep(getpid() * (turn + 1) % 8 * 3000);
                }
              }));
}

void host_functions() {
  static std::mutex mutex;
  static int* seen;
  OK(cudaMallocHost(&seen, 8));
  {
    const std::lock_guard lock(mutex);
    set<<<1, 1, 0, streams[0]>>>(seen, 4);
    OK(cudaLaunchHostFunc(streams[0], [](void*) {
      const std::lock_guard inner(mutex);
      seen[1] = *seen + 1;
    }, nullptr));
    OK(cudaMemcpyAsync(number, seen + 1, 4, cudaMemcpyHostToDevice, streams[0]));
  }
  CHECK(read_number() == 5);
  static std::atomic<bool> is_called;
  OK(cudaStreamAddCallback(streams[1], [](cudaStream_t, cudaError_t error, void*) { is_called = !error; }, nullptr, 0));
  while (!is_called) usleep(1000);
}

void mapped() {
  int* pinned;
  OK(cudaHostAlloc(&pinned, 12, cudaHostAllocMapped));
  std::vector<int> own(5000);
  OK(cudaHostRegister(own.data(), own.size() * sizeof(int), cudaHostRegisterMapped));
  // The start of the vector shares its page with other data, and its middle does not.
  for (volatile int* words : {pinned, own.data(), own.data() + 2500}) {
    int* on_device;
    OK(cudaHostGetDevicePointer(&on_device, const_cast<int*>(words), 0));
    relay<<<1, 1>>>(on_device);
    while (words[2] == 0) usleep(1000);
    words[0] = 41;
    if (words != pinned) words[3] = 41;
    OK(cudaDeviceSynchronize());
    CHECK(words[1] == 42);
  }
  OK(cudaHostUnregister(own.data()));
  CHECK(own[1] == 42 && own[3] == 41 && own[2501] == 42);
}

// Each reads a result without waiting for it.
void early_managed() {
  int* managed;
  OK(cudaMallocManaged(&managed, sizeof *managed));
  *managed = 1;
  append<<<1, 1>>>(managed, 2);
  std::printf("%d\n", *managed);
}

void early_copy() {
  int* pinned;
  OK(cudaMallocHost(&pinned, sizeof *pinned));
  set<<<1, 1>>>(number, 7);
  OK(cudaMemcpyAsync(pinned, number, sizeof *pinned, cudaMemcpyDefault));
  std::printf("%d\n", *pinned);
  OK(cudaFreeHost(pinned));
}

// The host uses other words than the device does, and one that only a later kernel changes.
void beside() {
  int* managed;
  OK(cudaMallocManaged(&managed, 8192));
  managed[0] = managed[100] = managed[1500] = 1;
  append<<<1, 1>>>(managed, 2);
  CHECK(managed[1500] == 1);
  append<<<1, 1>>>(managed + 1500, 3);
  CHECK(managed[100] == 1);
  OK(cudaDeviceSynchronize());
  CHECK(managed[0] == 12 && managed[1500] == 13);
}

void graphs() {
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  int result = 0, *scratch;
  size_t nodes = 0;
  OK(cudaEventCreate(&fork));
  OK(cudaEventCreate(&join));
  OK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, streams[0]>>>(number, 1);
  OK(cudaEventRecord(fork, streams[0]));
  OK(cudaStreamWaitEvent(streams[1], fork));
  append<<<1, 1, 0, streams[1]>>>(number, 2);
  OK(cudaEventRecord(join, streams[1]));
  OK(cudaStreamWaitEvent(streams[0], join));
  OK(cudaMallocAsync(&scratch, 4, streams[0]));
  OK(cudaMemcpyAsync(scratch, number, 4, cudaMemcpyDeviceToDevice, streams[0]));
  OK(cudaMemcpyAsync(&result, scratch, 4, cudaMemcpyDeviceToHost, streams[0]));
  OK(cudaFreeAsync(scratch, streams[0]));
  OK(cudaStreamEndCapture(streams[0], &graph));
  CHECK(read_number() == 0);
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphDestroy(graph));
  for (int turn = 0; turn < 2; ++turn) OK(cudaGraphLaunch(executable, streams[2]));
  OK(cudaStreamSynchronize(streams[2]));
  CHECK(nodes >= 4 && result == 1212);
  OK(cudaGraphExecDestroy(executable));
  CHECK(cudaFree(scratch) == cudaErrorInvalidValue);

  int digit = 7;
  void* arguments[]{&number, &digit};
  cudaGraphNode_t clear, kernel;
  const cudaMemsetParams zero{number, 0, 0, 4, 1, 1};
  const cudaKernelNodeParams call{reinterpret_cast<void*>(append), 1, 1, 0, arguments};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemsetNode(&clear, graph, nullptr, 0, &zero));
  OK(cudaGraphAddKernelNode(&kernel, graph, &clear, 1, &call));
  OK(cudaGraphInstantiate(&executable, graph));
  digit = 8;
  OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &call));
  OK(cudaGraphLaunch(executable, nullptr));
  CHECK(read_number() == 8);

  OK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  CHECK(cudaStreamSynchronize(streams[0]) == cudaErrorStreamCaptureUnsupported);
  CHECK(cudaStreamEndCapture(streams[0], &graph) == cudaErrorStreamCaptureInvalidated);
}

void cooperative() {
  int *mine, *seen;
  OK(cudaMallocManaged(&mine, 16));
  OK(cudaMallocManaged(&seen, 16));
  void* arguments[]{&mine, &seen};
  CHECK(cudaLaunchCooperativeKernel(pass_on, 100000, 1, arguments) == cudaErrorCooperativeLaunchTooLarge);
  OK(cudaLaunchCooperativeKernel(pass_on, 4, 1, arguments));
  OK(cudaDeviceSynchronize());
  CHECK(seen[0] == 11 && seen[3] == 10);
}

void threads() {
  std::vector<std::thread> all;
  int* counts;
  OK(cudaMallocManaged(&counts, 16));
  for (int index = 0; index < 4; ++index) {
    all.emplace_back([=] {
      for (int digit = 1; digit <= 5; ++digit) {
        append<<<1, 1, 0, cudaStreamPerThread>>>(counts + index, digit);
        cudaStreamSynchronize(cudaStreamPerThread);
      }
    });
  }
  for (std::thread& thread : all) thread.join();
  for (int index = 0; index < 4; ++index) CHECK(counts[index] == 12345);
}

void marked() {
  append<<<1, 1>>>(number, 1);
  OK(cudaProfilerStart());
  spin<<<1, 1>>>(10);
  OK(cudaProfilerStop());
  append<<<1, 1>>>(number, 2);
  CHECK(read_number() == 12);
}

// A kernel that waits for device memory which nobody will write is a hang, pinned memory or not.
void hang() {
  int *pinned, *words;
  OK(cudaMallocHost(&pinned, 4));
  OK(cudaMalloc(&words, 12));
  relay<<<1, 1>>>(words);
  CHECK(cudaDeviceSynchronize() != cudaSuccess);
}

// The program ends while a kernel still waits for it.
void leave() {
  int* pinned;
  OK(cudaMallocHost(&pinned, 12));
  relay<<<1, 1>>>(pinned);
  while (static_cast<volatile int*>(pinned)[2] == 0) usleep(1000);
}

// Prints the microseconds of each, for 1 and then 32 MiB, and of a kernel that reads 8 MiB of pinned memory.
void transfers() {
  constexpr size_t kMost = 32 << 20;
  char *a, *b, *pinned;
  std::vector<char> pageable(kMost);
  OK(cudaMalloc(&a, kMost));
  OK(cudaMalloc(&b, kMost));
  OK(cudaMallocHost(&pinned, kMost));
  for (const size_t bytes : {size_t{1} << 20, kMost}) {
    std::printf("%f\n", microseconds([&] { cudaMemsetAsync(a, 0, bytes); }));
    std::printf("%f\n", microseconds([&] { cudaMemcpyAsync(b, a, bytes, cudaMemcpyDefault); }));
    std::printf("%f\n", microseconds([&] { cudaMemcpyAsync(a, pinned, bytes, cudaMemcpyDefault); }));
    std::printf("%f\n", microseconds([&] { cudaMemcpyAsync(pinned, a, bytes, cudaMemcpyDefault); }));
    std::printf("%f\n", microseconds([&] { cudaMemcpy(a, pageable.data(), bytes, cudaMemcpyDefault); }));
  }
  std::printf("%f\n", microseconds([&] { read_all<<<264, 512>>>(reinterpret_cast<uint4*>(pinned), number, (8 << 20) / 16); }));
  const auto both_ways = [&](cudaStream_t in, cudaStream_t out) {
    return microseconds([&] {
      cudaMemcpyAsync(a, pinned, kMost / 2, cudaMemcpyDefault, in);
      cudaMemcpyAsync(pinned + kMost / 2, b, kMost / 2, cudaMemcpyDefault, out);
    });
  };
  CHECK(both_ways(streams[0], streams[1]) < 0.6f * both_ways(streams[0], streams[0]));
}

int main(int, char** arguments) {
  for (cudaStream_t& stream : streams) OK(cudaStreamCreate(&stream));
  OK(cudaMalloc(&number, sizeof *number));
  OK(cudaMemset(number, 0, sizeof *number));
  OK(cudaDeviceSynchronize());
#define RULE(name) std::strcmp(arguments[1], #name) ? void() : name()
  RULE(order), RULE(overlap), RULE(repeatable), RULE(host_functions), RULE(mapped), RULE(graphs), RULE(cooperative);
  RULE(threads), RULE(marked), RULE(hang), RULE(leave), RULE(transfers);
  RULE(early_managed), RULE(early_copy), RULE(beside);
  return failures;
}
