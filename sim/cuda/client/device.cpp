#include "sim/cuda/client/device.h"

#include <climits>
#include <cmath>
#include <utility>

#include "isa/exec/global_memory.h"
#include "sim/cuda/client/memory.h"
#include "sim/cuda/client/registered_memory.h"
#include "sim/cuda/include/cuda_runtime_device.h"

namespace warpline::cuda {
namespace {

// Those not listed are features that the simulated device lacks.
u64 attribute_of(const DeviceFacts& gpu, int attribute) {
  constexpr u64 kMostBlocksAcross = 65535, kWidestImage = 1 << 16;
  const long capability = std::lround(gpu.compute_capability * 10);
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY: return gpu.max_threads_per_block;
    case cudaDevAttrMaxBlockDimZ: return gpu.max_block_z;
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxPitch: return INT_MAX;
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return kMostBlocksAcross;
    case cudaDevAttrMaxSharedMemoryPerBlock: return std::min(kDefaultSharedBytes, gpu.max_shared_bytes_per_block);
    case cudaDevAttrTotalConstantMemory: return isa::kConstantBankBytes;
    case cudaDevAttrWarpSize: return kWarpLanes;
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor: return gpu.registers_per_core;
    case cudaDevAttrClockRate: return std::lround(gpu.clock_mhz * 1e3);
    case cudaDevAttrTextureAlignment: return isa::GlobalMemory::kAlignment;
    case cudaDevAttrMultiProcessorCount: return gpu.cores;
    case cudaDevAttrMaxTexture1DWidth:
    case cudaDevAttrMaxTexture2DWidth:
    case cudaDevAttrMaxTexture2DHeight:
    case cudaDevAttrMaxTexture2DLinearWidth:
    case cudaDevAttrMaxTexture2DLinearHeight: return kWidestImage;
    case cudaDevAttrMaxTexture2DLinearPitch: return 1 << 20;
    case cudaDevAttrMaxTexture1DLinearWidth: return kLongestTexture;
    case cudaDevAttrTexturePitchAlignment: return 32;
    // Programs work out the bandwidth as two transfers of the whole bus for each tick of this.
    case cudaDevAttrMemoryClockRate: return std::lround(gpu.dram_bytes_per_second * 8 / gpu.bus_bits / 2 / 1e3);
    case cudaDevAttrGlobalMemoryBusWidth: return gpu.bus_bits;
    case cudaDevAttrL2CacheSize: return gpu.l2_bytes;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return gpu.max_threads_per_core;
    case cudaDevAttrAsyncEngineCount: return gpu.copy_engines;
    case cudaDevAttrComputeCapabilityMajor: return capability / 10;
    case cudaDevAttrComputeCapabilityMinor: return capability % 10;
    case cudaDevAttrGlobalL1CacheSupported: return gpu.l1_caches_global_loads;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return gpu.shared_bytes_per_core;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return gpu.single_to_double_ratio;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return gpu.max_shared_bytes_per_block;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return gpu.max_blocks_per_core;
    case cudaDevAttrReservedSharedMemoryPerBlock: return gpu.reserved_shared_bytes;
    case cudaDevAttrClusterLaunch:
    case cudaDevAttrTensorMapAccessSupported: return capability >= 90;
    case cudaDevAttrPciBusId:
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrMemoryPoolsSupported: return 1;
    default: require(attribute > 0 && attribute < cudaDevAttrMax); return 0;
  }
}

// Why setting a limit changes nothing; null if it does.
const char* why_not_modelled(int limit) {
  switch (limit) {
    case cudaLimitPrintfFifoSize: return "cudaLimitPrintfFifoSize is not modelled: printf never loses output";
    case cudaLimitMallocHeapSize: return "cudaLimitMallocHeapSize is not modelled: kernels have no heap";
    case cudaLimitDevRuntimeSyncDepth:
    case cudaLimitDevRuntimePendingLaunchCount: return "the limits of dynamic parallelism are not modelled";
    case cudaLimitPersistingL2CacheSize: return "cudaLimitPersistingL2CacheSize is not modelled: no line persists";
    default: return nullptr;
  }
}

}  // namespace

const DeviceFacts& device_facts() {
  static const auto facts = value_in<DeviceFacts>(exchange(request::Describe{}).data);
  return facts;
}

void check_device(int ordinal) { require(ordinal == 0, cudaErrorInvalidDevice); }

int device_attribute(int attribute) { return static_cast<int>(attribute_of(device_facts(), attribute)); }

void give_text(std::string_view text, char* buffer, int bytes) {
  require(buffer && bytes > 0);
  buffer[text.copy(buffer, bytes - 1)] = '\0';
}

void set_limit(int limit, size_t value) {
  constexpr size_t kMostStackBytes = 512 << 10, kStackAlignment = 16;
  if (value == get_limit(limit)) return;
  if (limit == cudaLimitStackSize) {
    require(value <= kMostStackBytes);
    value = round_up(value, kStackAlignment);
  }
  if (limit == cudaLimitMaxL2FetchGranularity) value = ask(request::SetL2Fetch{value}).head.value;
  if (const char* why = why_not_modelled(limit)) warn(why);
  context().limits[limit] = value;
}

size_t get_limit(int limit) {
  const std::array<size_t, 7> defaults{1 << 10, 1 << 20, 8 << 20, 2, 2048, device_facts().l2_fetch_bytes, 0};
  require(static_cast<size_t>(limit) < defaults.size(), cudaErrorUnsupportedLimit);
  return context().limits.contains(limit) ? context().limits[limit] : defaults[limit];
}

int carveout_percent_for(int cache_preference) {
  constexpr std::array kPercents{-1, 100, 0, 50};
  require(static_cast<size_t>(cache_preference) < kPercents.size());
  return kPercents[cache_preference];
}

void set_bank_size(int choice) {
  require(static_cast<unsigned>(choice) <= cudaSharedMemBankSizeEightByte);
  if (choice != cudaSharedMemBankSizeDefault && choice != get_bank_size())
    warn("a program's choice of shared memory's bank size is not modelled: set shared.bank_bytes");
}

int get_bank_size() {
  return device_facts().bank_bytes == 8 ? cudaSharedMemBankSizeEightByte : cudaSharedMemBankSizeFourByte;
}

void reset_device() {
  ask_and_wait(request::WaitForAll{});
  reconcile_registered_memory();
  for (const auto& [start, region] : std::map(context().regions)) {
    if (region.kind == Region::Kind::Registered) unregister_memory(start);
  }
  for (const auto& [start, region] : std::exchange(context().regions, {})) unmap(region);
  context() = {};
  ask(request::Reset{});
}

CUctx_st& primary_context() {
  static CUctx_st primary;
  return primary;
}

// A thread's destructors may still call, so it is never destroyed.
std::vector<CUctx_st*>& context_stack() {
  thread_local auto* const stack = new std::vector<CUctx_st*>;
  return *stack;
}

int& primary_context_users() {
  static int users = 0;
  return users;
}

void enter_runtime() {
  static bool has_entered = false;
  if (!std::exchange(has_entered, true)) ++primary_context_users();
  if (context_stack().empty()) context_stack().push_back(&primary_context());
}

}  // namespace warpline::cuda
