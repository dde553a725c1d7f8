// Launches, the attributes of kernels, and occupancy.
#include <algorithm>
#include <cstdio>

#include "sim/cuda/runtime/modules.h"

namespace warpline::cuda {
namespace {

// What stands between <<< and >>>. An argument may itself launch a kernel, so these nest.
thread_local std::vector<cudaLaunchConfig_t> pending_launches;

int percent_for(cudaFuncCache preference) {
  require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual);
  return std::array{-1, 100, 0, 50}[preference];
}

Shape shape_of(const LoadedKernel& kernel, dim3 grid, dim3 block, size_t shared_bytes) {
  const int carveout = kernel.carveout_percent < 0 ? percent_for(context().cache_preference) : kernel.carveout_percent;
  return {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, static_cast<u32>(shared_bytes), carveout};
}

int count_blocks(const LoadedKernel& kernel, int threads, size_t shared_bytes) {
  require(threads > 0);
  if (shared_bytes > kernel.max_dynamic_shared_bytes) return 0;
  const Shape shape = shape_of(kernel, 1, threads, shared_bytes);
  return static_cast<int>(ask(request::CountBlocks{kernel.handle, shape}).head.value);
}

template <class Copy>
void for_each_twin(Copy copy) {
  for (const auto& [start, region] : context().regions) {
    if (region.twin) copy(pointer_to(start), pointer_to(region.twin), region.bytes);
  }
}

void update_images() {
  for (const auto& [handle, array] : context().textures) {
    if (context().changed_arrays.contains(array)) ask(request::UpdateImage{handle, array});
  }
  context().changed_arrays.clear();
}

void launch(const LoadedKernel& kernel, const Shape& shape, void** arguments) {
  std::string packed;
  for (const Parameter& parameter : kernel.parameters) {
    packed.resize(parameter.offset);
    packed.append(&given(static_cast<const char*>(given(arguments++))), parameter.bytes);
  }
  update_images();
  for_each_twin([](const char* host, char* twin, u64 bytes) { std::memcpy(twin, host, bytes); });
  const Message<Reply> reply = exchange(request::Launch{kernel.handle, shape}, packed);
  for_each_twin([](char* host, const char* twin, u64 bytes) {
    if (std::memcmp(host, twin, bytes) != 0) std::memcpy(host, twin, bytes);
  });
  std::fwrite(reply.data.data(), 1, reply.data.size(), stdout);
  context().cycle += reply.head.value;
  // As on a GPU, a fault shows at the next call.
  if (reply.head.faulted) context().fault = reply.head.error;
  require(reply.head.faulted || reply.head.error == cudaSuccess, reply.head.error);
}

}  // namespace
}  // namespace warpline::cuda

using namespace warpline::cuda;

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
  return api_call([&] {
    check_stream(stream);
    const LoadedKernel& kernel = find_kernel(function);
    if (shared_bytes > kernel.max_dynamic_shared_bytes) {
      std::fprintf(stderr,
                   "warpline: warning: launch refused: %zu bytes of dynamic shared memory exceed the kernel's %u; see "
                   "cudaFuncAttributeMaxDynamicSharedMemorySize\n",
                   shared_bytes, kernel.max_dynamic_shared_bytes);
      throw Failure{cudaErrorInvalidValue};
    }
    launch(kernel, shape_of(kernel, grid, block, shared_bytes), arguments);
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel, void** arguments) {
  if (!launch) return remember(cudaErrorInvalidValue);
  const std::lock_guard lock(runtime_mutex());
  if (launch->numAttrs) stop("launch attributes, such as clusters, are not supported; launch the kernel without them");
  return cudaLaunchKernel(kernel, launch->gridDim, launch->blockDim, arguments, launch->dynamicSmemBytes,
                          launch->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api_call([&] {
    const LoadedKernel& kernel = find_kernel(function);
    const KernelFacts& facts = kernel.facts;
    given(attributes) = {.sharedSizeBytes = facts.static_shared_bytes,
                         .constSizeBytes = facts.constant_bytes,
                         .localSizeBytes = facts.local_bytes,
                         .maxThreadsPerBlock = static_cast<int>(facts.max_threads),
                         .numRegs = static_cast<int>(facts.registers),
                         .ptxVersion = static_cast<int>(facts.architecture),
                         .binaryVersion = static_cast<int>(facts.architecture),
                         .cacheModeCA = facts.caches_global_loads,
                         .maxDynamicSharedSizeBytes = static_cast<int>(kernel.max_dynamic_shared_bytes),
                         .preferredShmemCarveout = kernel.carveout_percent};
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return api_call([&] {
    LoadedKernel& kernel = find_kernel(function);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      require(value >= 0 && value + kernel.facts.static_shared_bytes <= device_facts().max_shared_bytes_per_block);
      kernel.max_dynamic_shared_bytes = value;
    } else {
      require(attribute == cudaFuncAttributePreferredSharedMemoryCarveout);
      require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
      kernel.carveout_percent = value;
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
  return api_call([&] { find_kernel(function).carveout_percent = percent_for(preference); });
}

// The width of a bank is one of the GPU's settings.
cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*bank_size*/) {
  return api_call([&] { find_kernel(function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
  return api_call([&] { given(blocks) = count_blocks(find_kernel(function), threads, shared_bytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* function, int blocks,
                                                      int threads) {
  return api_call([&] {
    const LoadedKernel& kernel = find_kernel(function);
    require(blocks > 0 && count_blocks(kernel, threads, 0) >= blocks);
    size_t fits = 0;
    for (size_t step = std::bit_floor(kernel.max_dynamic_shared_bytes); step; step /= 2) {
      if (count_blocks(kernel, threads, fits + step) >= blocks) fits += step;
    }
    given(shared_bytes) = fits;
  });
}

WARPLINE_ALIAS(cudaLaunchKernel, _ptsz)
WARPLINE_ALIAS(cudaLaunchKernelExC, _ptsz)
WARPLINE_EXPORT decltype(cudaLaunchKernel) __cudaLaunchKernel __attribute__((alias("cudaLaunchKernel")));
WARPLINE_EXPORT decltype(cudaLaunchKernel) __cudaLaunchKernel_ptsz __attribute__((alias("cudaLaunchKernel")));
