// c = a b', for f16 matrices whose rows run along k. A block of one warpgroup makes a tile of 64 by 64 with wgmma. The
// three kernels differ only in how the operands reach shared memory. Compile for sm_90a.
#include <cstdint>

constexpr int kSide = 64, kTileBytes = kSide * kSide * 2, kStageBytes = 2 * kTileBytes, kStages = 6;

struct alignas(64) TensorMap {
  uint64_t opaque[16];
};

extern __shared__ __align__(1024) unsigned char stages[];

__device__ unsigned stage_address(int step) {
  return static_cast<unsigned>(__cvta_generic_to_shared(stages)) + step % kStages * kStageBytes;
}

#define FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])

// Rows are 128 bytes long, and swizzled so that a column lies in all the banks.
__device__ __forceinline__ void multiply(float (&sums)[32], unsigned stage) {
  const auto describe = [](unsigned address) { return 1ULL << 62 | 64ULL << 32 | 1 << 16 | (address & 0x3ffff) >> 4; };
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int byte = 0; byte < 128; byte += 32) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
        "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, %32, %33, 1, 1, 1, 0, 0;"
        : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
        : "l"(describe(stage + byte)), "l"(describe(stage + kTileBytes + byte)));
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int kLeft>
__device__ __forceinline__ void await_products(float (&sums)[32]) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kLeft) : "memory");
#pragma unroll
  for (int i = 0; i < 32 && kLeft == 0; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

__device__ __forceinline__ void store(float (&sums)[32], float* c) {
  await_products<0>(sums);
  const int width = gridDim.x * kSide, row = blockIdx.y * kSide + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
  float* first = c + row * width + blockIdx.x * kSide + threadIdx.x % 4 * 2;
#pragma unroll
  for (int i = 0; i < 32; i += 2) {
    *reinterpret_cast<float2*>(first + i / 2 % 2 * 8 * width + i / 4 * 8) = {sums[i], sums[i + 1]};
  }
}

// Calls `move(number, offset in the stage, source)` for this thread's eight pieces of 16 bytes.
template <class Move>
__device__ __forceinline__ void for_each_piece(const uint4* a, const uint4* b, int depth, int step, Move move) {
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int row = i % 4 * 16 + threadIdx.x / 8, piece = threadIdx.x % 8;
    const uint4* matrix = i < 4 ? a + blockIdx.y * kSide * depth / 8 : b + blockIdx.x * kSide * depth / 8;
    move(i, i / 4 * kTileBytes + row * 128 + (piece ^ row % 8) * 16, matrix + row * (depth / 8) + step * 8 + piece);
  }
}

__device__ void publish_to_tensor_cores() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
}

// Through registers: the warps wait for each step's loads.
extern "C" __global__ void with_loads(const uint4* a, const uint4* b, float* c, int depth) {
  float sums[32] = {};
#pragma unroll 1
  for (int step = 0; step < depth / kSide; ++step) {
    uint4 held[8];
    unsigned char* stage = stages + step % kStages * kStageBytes;
    for_each_piece(a, b, depth, step, [&](int i, int, const uint4* from) { held[i] = *from; });
    __syncthreads();  // every warp has finished with this stage
    for_each_piece(a, b, depth, step,
                   [&](int i, int to, const uint4*) { *reinterpret_cast<uint4*>(stage + to) = held[i]; });
    publish_to_tensor_cores();
    multiply(sums, stage_address(step));
    await_products<1>(sums);
  }
  store(sums, c);
}

// Every thread asks for its pieces some steps ahead, and needs no registers for them.
extern "C" __global__ void with_copies(const uint4* a, const uint4* b, float* c, int depth) {
  constexpr int kAhead = kStages - 2;
  const auto fetch = [=](int step) {
    if (step < depth / kSide) {
      for_each_piece(a, b, depth, step, [&](int, int to, const uint4* from) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(stage_address(step) + to), "l"(from) : "memory");
      });
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
  };
  float sums[32] = {};
  for (int step = 0; step < kAhead; ++step) fetch(step);
#pragma unroll 1
  for (int step = 0; step < depth / kSide; ++step) {
    asm volatile("cp.async.wait_group %0;" ::"n"(kAhead - 1) : "memory");
    publish_to_tensor_cores();
    multiply(sums, stage_address(step));
    fetch(step + kAhead);
    await_products<1>(sums);
  }
  store(sums, c);
}

// One thread asks for whole tiles. An mbarrier for each stage counts the bytes as they land.
extern "C" __global__ void with_tma(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b, float* c,
                                    int depth) {
  constexpr int kAhead = kStages - 2;
  const auto barrier_of = [](int step) { return stage_address(0) + kStages * kStageBytes + step % kStages * 8; };
  const auto fetch_tile = [&](const TensorMap& map, int step, int offset, int row) {
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
            stage_address(step) + offset),
        "l"(&map), "r"(step * kSide), "r"(row), "r"(barrier_of(step))
        : "memory");
  };
  const auto fetch = [&](int step) {
    if (threadIdx.x != 0 || step >= depth / kSide) return;
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier_of(step)), "n"(kStageBytes) : "memory");
    fetch_tile(a, step, 0, blockIdx.y * kSide);
    fetch_tile(b, step, kTileBytes, blockIdx.x * kSide);
  };
  if (threadIdx.x < kStages) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier_of(threadIdx.x)) : "memory");
  publish_to_tensor_cores();
  float sums[32] = {};
  for (int step = 0; step < kAhead; ++step) fetch(step);
#pragma unroll 1
  for (int step = 0; step < depth / kSide; ++step) {
    asm volatile("{ .reg .pred p; WAIT: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra WAIT; }" ::"r"(
                     barrier_of(step)),
                 "r"(step / kStages % 2)
                 : "memory");
    __syncthreads();  // every warp has finished with the stage that is filled next
    multiply(sums, stage_address(step));
    fetch(step + kAhead);
    await_products<1>(sums);
  }
  store(sums, c);
}
