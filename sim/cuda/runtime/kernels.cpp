// Launches, the attributes of kernels, and occupancy.
#include "sim/cuda/client/kernels.h"

#include "sim/cuda/runtime/modules.h"

using namespace warpline::cuda;

namespace {

// What stands between <<< and >>>. An argument may itself launch a kernel, so these nest.
thread_local std::vector<cudaLaunchConfig_t> pending_launches;

cudaError_t launch_registered(const cudaLaunchConfig_t* how, const void* function, void** arguments,
                              bool is_cooperative) {
  return api_call([&] {
    const CUfunc_st& kernel = registered_kernel(function);
    launch(kernel, given(how), pack_parameters(kernel, arguments), is_cooperative);
  });
}

}  // namespace

WARPLINE_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  pending_launches.push_back({grid, block, shared_bytes, stream});
  return 0;
}

WARPLINE_EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                                       cudaStream_t* stream) {
  if (pending_launches.empty()) return remember(cudaErrorMissingConfiguration);
  const cudaLaunchConfig_t last = pending_launches.back();
  pending_launches.pop_back();
  *grid = last.gridDim, *block = last.blockDim, *shared_bytes = last.dynamicSmemBytes, *stream = last.stream;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  const cudaLaunchConfig_t how{grid, block, shared_bytes, stream};
  return launch_registered(&how, function, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  const cudaLaunchConfig_t how{grid, block, shared_bytes, stream};
  return launch_registered(&how, function, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* function, void** arguments) {
  return launch_registered(how, function, arguments, false);
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* kernel, const void* function) {
  return api_call([&] { given(kernel) = &registered_kernel(function); });
}
WARPLINE_ALIAS(cudaGetFuncBySymbol, cudaGetKernel)

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return api_call([&] { given(name) = registered_kernel(function).name.c_str(); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api_call([&] {
    const auto of = [&](int attribute) { return kernel_attribute(registered_kernel(function), attribute); };
    const auto size_of = [&](int attribute) { return static_cast<size_t>(of(attribute)); };
    given(attributes) = {size_of(kStaticSharedBytes),
                         size_of(kConstantBytes),
                         size_of(kLocalBytes),
                         of(kMaxThreads),
                         of(kRegisters),
                         of(kPtxVersion),
                         of(kBinaryVersion),
                         of(kCachesLoads),
                         of(kMaxDynamicSharedBytes),
                         of(kCarveoutPercent),
                         of(kNeedsCluster),
                         of(kClusterWidth),
                         of(kClusterHeight),
                         of(kClusterDepth),
                         of(kClusterPolicy),
                         of(kAllowsLargeClusters)};
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return api_call([&] { set_kernel_attribute(registered_kernel(function), attribute, value); });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
  return api_call(
      [&] { set_kernel_attribute(registered_kernel(function), kCarveoutPercent, carveout_percent_for(preference)); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig bank_size) {
  return api_call([&] {
    registered_kernel(function);
    set_bank_size(bank_size);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
  return api_call([&] { given(blocks) = count_blocks(registered_kernel(function), threads, shared_bytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* function, int blocks,
                                                      int threads) {
  return api_call([&] { given(shared_bytes) = shared_bytes_left(registered_kernel(function), blocks, threads); });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function, const cudaLaunchConfig_t* how) {
  return api_call([&] { given(clusters) = count_clusters(registered_kernel(function), given(how)); });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function, const cudaLaunchConfig_t* how) {
  return api_call([&] { given(blocks) = largest_cluster(registered_kernel(function), given(how)); });
}

WARPLINE_PER_THREAD(cudaLaunchKernel, _ptsz)
WARPLINE_PER_THREAD(cudaLaunchCooperativeKernel, _ptsz)
WARPLINE_PER_THREAD(cudaLaunchKernelExC, _ptsz)
WARPLINE_ALIAS(cudaLaunchKernel, __cudaLaunchKernel)
WARPLINE_PER_THREAD(__cudaLaunchKernel, _ptsz)
