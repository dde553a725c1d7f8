// The calls that differ between CUDA 12 and 13. Compiled once for each CUDART_VERSION.
#include <algorithm>

#include "sim/cuda/client/graphs.h"
#include "sim/cuda/runtime/call.h"

using namespace warpline::cuda;

namespace {

cudaDeviceProp device_properties() {
  const auto of = device_attribute;
  const auto size_of = [](int attribute) { return static_cast<size_t>(device_attribute(attribute)); };
  cudaDeviceProp device{
      .totalGlobalMem = device_facts().memory_bytes,
      .sharedMemPerBlock = size_of(cudaDevAttrMaxSharedMemoryPerBlock),
      .regsPerBlock = of(cudaDevAttrMaxRegistersPerBlock),
      .warpSize = of(cudaDevAttrWarpSize),
      .memPitch = size_of(cudaDevAttrMaxPitch),
      .maxThreadsPerBlock = of(cudaDevAttrMaxThreadsPerBlock),
      .maxThreadsDim = {of(cudaDevAttrMaxBlockDimX), of(cudaDevAttrMaxBlockDimY), of(cudaDevAttrMaxBlockDimZ)},
      .maxGridSize = {of(cudaDevAttrMaxGridDimX), of(cudaDevAttrMaxGridDimY), of(cudaDevAttrMaxGridDimZ)},
      .totalConstMem = size_of(cudaDevAttrTotalConstantMemory),
      .major = of(cudaDevAttrComputeCapabilityMajor),
      .minor = of(cudaDevAttrComputeCapabilityMinor),
      .textureAlignment = size_of(cudaDevAttrTextureAlignment),
      .texturePitchAlignment = size_of(cudaDevAttrTexturePitchAlignment),
      .multiProcessorCount = of(cudaDevAttrMultiProcessorCount),
      .canMapHostMemory = of(cudaDevAttrCanMapHostMemory),
      .maxTexture1D = of(cudaDevAttrMaxTexture1DWidth),
      .maxTexture2D = {of(cudaDevAttrMaxTexture2DWidth), of(cudaDevAttrMaxTexture2DHeight)},
      .maxTexture2DLinear = {of(cudaDevAttrMaxTexture2DLinearWidth), of(cudaDevAttrMaxTexture2DLinearHeight),
                             of(cudaDevAttrMaxTexture2DLinearPitch)},
      .concurrentKernels = of(cudaDevAttrConcurrentKernels),
      .pciBusID = of(cudaDevAttrPciBusId),
      .asyncEngineCount = of(cudaDevAttrAsyncEngineCount),
      .unifiedAddressing = of(cudaDevAttrUnifiedAddressing),
      .memoryBusWidth = of(cudaDevAttrGlobalMemoryBusWidth),
      .l2CacheSize = of(cudaDevAttrL2CacheSize),
      .maxThreadsPerMultiProcessor = of(cudaDevAttrMaxThreadsPerMultiProcessor),
      .streamPrioritiesSupported = of(cudaDevAttrStreamPrioritiesSupported),
      .globalL1CacheSupported = of(cudaDevAttrGlobalL1CacheSupported),
      .localL1CacheSupported = of(cudaDevAttrLocalL1CacheSupported),
      .sharedMemPerMultiprocessor = size_of(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
      .regsPerMultiprocessor = of(cudaDevAttrMaxRegistersPerMultiprocessor),
      .managedMemory = of(cudaDevAttrManagedMemory),
      .cooperativeLaunch = of(cudaDevAttrCooperativeLaunch),
      .sharedMemPerBlockOptin = size_of(cudaDevAttrMaxSharedMemoryPerBlockOptin),
      .maxBlocksPerMultiProcessor = of(cudaDevAttrMaxBlocksPerMultiprocessor),
      .reservedSharedMemPerBlock = size_of(cudaDevAttrReservedSharedMemoryPerBlock),
      .hostRegisterSupported = of(cudaDevAttrHostRegisterSupported),
      .memoryPoolsSupported = of(cudaDevAttrMemoryPoolsSupported),
      .clusterLaunch = of(cudaDevAttrClusterLaunch),
  };
  std::ranges::copy(device_facts().name, device.name);
  std::ranges::copy(kDeviceUuid, device.uuid.bytes);
#if CUDART_VERSION < 13000
  device.clockRate = of(cudaDevAttrClockRate);
  device.deviceOverlap = of(cudaDevAttrGpuOverlap);
  device.memoryClockRate = of(cudaDevAttrMemoryClockRate);
  device.maxTexture1DLinear = of(cudaDevAttrMaxTexture1DLinearWidth);
  device.singleToDoublePrecisionPerfRatio = of(cudaDevAttrSingleToDoublePrecisionPerfRatio);
#endif
  return device;
}

}  // namespace

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return api_call([&] {
    check_device(device);
    given(properties) = device_properties();
  });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api_call([&] { given(version) = CUDART_VERSION; });
}

// The nodes that the next will follow are not listed.
WARPLINE_EXPORT cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                                        unsigned long long* id, cudaGraph_t* graph, const void** nodes,
                                                        const void** edges, size_t* count) {
  return api_call([&] {
    const CUstream_st& stream = stream_of(handle);
    if (stream.capture && (nodes || edges || count)) refuse_call("cudaStreamGetCaptureInfo for a Graph's nodes");
    given(status) = static_cast<cudaStreamCaptureStatus>(capture_status(stream));
    set_if_wanted(id, stream.capture ? stream.capture->id : 0);
    set_if_wanted(graph, stream.capture);
  });
}

#if CUDART_VERSION < 13000
WARPLINE_ALIAS(cudaGetDeviceProperties, cudaGetDeviceProperties_v2)

WARPLINE_EXPORT cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                        unsigned long long* id, cudaGraph_t* graph, const void** nodes,
                                                        size_t* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, nodes, nullptr, count);
}
WARPLINE_PER_THREAD(cudaStreamGetCaptureInfo_v2, _ptsz)
WARPLINE_PER_THREAD(cudaStreamGetCaptureInfo_v3, _ptsz)

WARPLINE_EXPORT cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                     unsigned long long* id) {
  return cudaStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}
#else
WARPLINE_ALIAS(cudaStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo)
#endif
WARPLINE_PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)

WARPLINE_EXPORT cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                                    int* status) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, status);
}
WARPLINE_ALIAS(cudaGetDriverEntryPoint, cudaGetDriverEntryPoint_ptsz)
