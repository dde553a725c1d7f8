// Launches, the attributes of kernels, and occupancy.
#pragma once

#include "sim/cuda/client/context.h"
#include "sim/cuda/include/cuda_runtime_types.h"

namespace warpline::cuda {

// As CUfunction_attribute numbers them. cudaFuncAttribute has those that can be set.
enum KernelAttribute : u8 {
  kMaxThreads,
  kStaticSharedBytes,
  kConstantBytes,
  kLocalBytes,
  kRegisters,
  kPtxVersion,
  kBinaryVersion,
  kCachesLoads,
  kMaxDynamicSharedBytes,
  kCarveoutPercent,
  kNeedsCluster,
  kClusterWidth,
  kClusterHeight,
  kClusterDepth,
  kAllowsLargeClusters,
  kClusterPolicy,
};

const KernelFacts& facts_of(CUfunc_st& kernel);
int kernel_attribute(CUfunc_st& kernel, int attribute);
void set_kernel_attribute(CUfunc_st& kernel, int attribute, int value);

// With what the kernel's attributes and the device's limits say.
Shape shape_of(const CUfunc_st& kernel, dim3 grid, dim3 block, size_t shared_bytes);
// From a pointer to each argument.
std::string pack_parameters(const CUfunc_st& kernel, void** arguments);
void launch(const CUfunc_st& kernel, const cudaLaunchConfig_t& how, std::string parameters,
            bool is_cooperative = false);

// How many can be resident: blocks on a core, and clusters on the GPU.
int count_blocks(const CUfunc_st& kernel, int threads, size_t shared_bytes);
int count_clusters(const CUfunc_st& kernel, const cudaLaunchConfig_t& how);
int largest_cluster(const CUfunc_st& kernel, const cudaLaunchConfig_t& how);
// The most dynamic shared memory that still lets so many blocks be resident.
size_t shared_bytes_left(CUfunc_st& kernel, int blocks, int threads);

}  // namespace warpline::cuda
