// The device's properties and attributes. Compiled once for each CUDART_VERSION, as their layout differs.
#include <algorithm>
#include <climits>
#include <cmath>

#include "isa/exec/global_memory.h"
#include "sim/cuda/runtime/context.h"

namespace warpline::cuda {
namespace {

int clock_khz() { return static_cast<int>(device_facts().clock_mhz * 1e3); }

// Programs work out the bandwidth as two transfers of the whole bus for each tick of this.
int memory_clock_khz() {
  return static_cast<int>(device_facts().dram_bytes_per_second * 8 / device_facts().bus_bits / 2 / 1e3);
}

cudaDeviceProp properties_of(const DeviceFacts& gpu) {
  constexpr int kMostBlocksAcross = 65535, kDeepestBlock = 64, kWidestImage = 1 << 16;
  const int threads = static_cast<int>(gpu.max_threads_per_block);
  const int capability = static_cast<int>(std::lround(gpu.compute_capability * 10));
  cudaDeviceProp device{
      .totalGlobalMem = gpu.memory_bytes,
      .sharedMemPerBlock = std::min(kDefaultSharedBytes, gpu.max_shared_bytes_per_block),
      .regsPerBlock = static_cast<int>(gpu.registers_per_core),
      .warpSize = kWarpLanes,
      .memPitch = INT_MAX,
      .maxThreadsPerBlock = threads,
      .maxThreadsDim = {threads, threads, kDeepestBlock},
      .maxGridSize = {INT_MAX, kMostBlocksAcross, kMostBlocksAcross},
      .totalConstMem = isa::kConstantBankBytes,
      .major = capability / 10,
      .minor = capability % 10,
      .textureAlignment = isa::GlobalMemory::kAlignment,
      .texturePitchAlignment = 32,
      .multiProcessorCount = static_cast<int>(gpu.cores),
      .canMapHostMemory = 1,
      .maxTexture1D = kWidestImage,
      .maxTexture2D = {kWidestImage, kWidestImage},
      .maxTexture2DLinear = {kWidestImage, kWidestImage, 1 << 20},
      .unifiedAddressing = 1,
      .memoryBusWidth = static_cast<int>(gpu.bus_bits),
      .l2CacheSize = static_cast<int>(gpu.l2_bytes),
      .maxThreadsPerMultiProcessor = static_cast<int>(gpu.max_threads_per_core),
      .globalL1CacheSupported = gpu.l1_caches_global_loads,
      .localL1CacheSupported = 1,
      .sharedMemPerMultiprocessor = gpu.shared_bytes_per_core,
      .regsPerMultiprocessor = static_cast<int>(gpu.registers_per_core),
      .managedMemory = 1,
      .sharedMemPerBlockOptin = gpu.max_shared_bytes_per_block,
      .maxBlocksPerMultiProcessor = static_cast<int>(gpu.max_blocks_per_core),
      .reservedSharedMemPerBlock = gpu.reserved_shared_bytes,
      .hostRegisterSupported = 1,
  };
  std::ranges::copy(gpu.name, device.name);
#if CUDART_VERSION < 13000
  device.clockRate = clock_khz();
  device.memoryClockRate = memory_clock_khz();
  device.maxTexture1DLinear = kLongestTexture;
  device.singleToDoublePrecisionPerfRatio = static_cast<int>(gpu.single_to_double_ratio);
#endif
  return device;
}

// Those not listed are features that the simulated device lacks.
u64 attribute_of(const cudaDeviceProp& device, int attribute) {
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return device.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return device.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return device.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return device.maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return device.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return device.maxGridSize[2];
    case cudaDevAttrMaxSharedMemoryPerBlock: return device.sharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory: return device.totalConstMem;
    case cudaDevAttrWarpSize: return device.warpSize;
    case cudaDevAttrMaxPitch: return device.memPitch;
    case cudaDevAttrMaxRegistersPerBlock: return device.regsPerBlock;
    case cudaDevAttrClockRate: return clock_khz();
    case cudaDevAttrTextureAlignment: return device.textureAlignment;
    case cudaDevAttrMultiProcessorCount: return device.multiProcessorCount;
    case cudaDevAttrCanMapHostMemory: return device.canMapHostMemory;
    case cudaDevAttrMaxTexture1DWidth: return device.maxTexture1D;
    case cudaDevAttrMaxTexture2DWidth: return device.maxTexture2D[0];
    case cudaDevAttrMaxTexture2DHeight: return device.maxTexture2D[1];
    case cudaDevAttrMemoryClockRate: return memory_clock_khz();
    case cudaDevAttrGlobalMemoryBusWidth: return device.memoryBusWidth;
    case cudaDevAttrL2CacheSize: return device.l2CacheSize;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
    case cudaDevAttrUnifiedAddressing: return device.unifiedAddressing;
    case cudaDevAttrTexturePitchAlignment: return device.texturePitchAlignment;
    case cudaDevAttrMaxTexture1DLinearWidth: return kLongestTexture;
    case cudaDevAttrMaxTexture2DLinearWidth: return device.maxTexture2DLinear[0];
    case cudaDevAttrMaxTexture2DLinearHeight: return device.maxTexture2DLinear[1];
    case cudaDevAttrMaxTexture2DLinearPitch: return device.maxTexture2DLinear[2];
    case cudaDevAttrComputeCapabilityMajor: return device.major;
    case cudaDevAttrComputeCapabilityMinor: return device.minor;
    case cudaDevAttrGlobalL1CacheSupported: return device.globalL1CacheSupported;
    case cudaDevAttrLocalL1CacheSupported: return device.localL1CacheSupported;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return device.sharedMemPerMultiprocessor;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return device.regsPerMultiprocessor;
    case cudaDevAttrManagedMemory: return device.managedMemory;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return device_facts().single_to_double_ratio;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return device.sharedMemPerBlockOptin;
    case cudaDevAttrHostRegisterSupported: return device.hostRegisterSupported;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return device.maxBlocksPerMultiProcessor;
    case cudaDevAttrReservedSharedMemoryPerBlock: return device.reservedSharedMemPerBlock;
    default: require(attribute > 0 && attribute < cudaDevAttrMax); return 0;
  }
}

}  // namespace
}  // namespace warpline::cuda

using namespace warpline::cuda;

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return api_call([&] {
    require(device == 0, cudaErrorInvalidDevice);
    given(properties) = properties_of(device_facts());
  });
}
WARPLINE_ALIAS(cudaGetDeviceProperties, _v2)

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return api_call([&] {
    require(device == 0, cudaErrorInvalidDevice);
    given(value) = static_cast<int>(attribute_of(properties_of(device_facts()), attribute));
  });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api_call([&] { given(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }
