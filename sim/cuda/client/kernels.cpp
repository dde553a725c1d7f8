#include "sim/cuda/client/kernels.h"

#include <span>

#include "sim/cuda/client/device.h"
#include "sim/cuda/client/streams.h"

namespace warpline::cuda {
namespace {

struct Launch {
  Shape shape;
  std::optional<s32> priority;
  std::vector<CUevent_st*> events;  // to be recorded after it
};

void apply(const cudaLaunchAttribute& attribute, Launch& launch) {
  const cudaLaunchAttributeValue& value = attribute.val;
  const auto not_modelled = [](const std::string& what) {
    warn("the launch attribute for " + what + " is not modelled");
  };
  switch (attribute.id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeSynchronizationPolicy: return;  // how the host's thread sleeps
    case cudaLaunchAttributeCooperative: launch.shape.is_cooperative = value.cooperative; return;
    case cudaLaunchAttributePriority: launch.priority = value.priority; return;
    case cudaLaunchAttributeClusterDimension:
      launch.shape.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
      return;
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      require(value.sharedMemCarveout <= cudaSharedmemCarveoutMaxShared);
      launch.shape.carveout_percent = static_cast<s32>(value.sharedMemCarveout);
      return;
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
      launch.events.push_back(&context().events.at(value.launchCompletionEvent.event));
      [[fallthrough]];
    case cudaLaunchAttributeProgrammaticStreamSerialization:
      if (value.programmaticStreamSerializationAllowed || !launch.events.empty())
        warn("programmatic dependent launch is not modelled: a kernel starts when the one before it has ended");
      return;
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
      if (value.clusterSchedulingPolicyPreference) not_modelled("the scheduling of clusters");
      return;
    case cudaLaunchAttributeAccessPolicyWindow: return not_modelled("an access policy window");
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain: return not_modelled("memory synchronisation domains");
    case cudaLaunchAttributePreferredClusterDimension: return not_modelled("a preferred cluster");
    default: return not_modelled("feature " + std::to_string(attribute.id) + " of cudaLaunchAttributeID");
  }
}

Launch launch_of(const CUfunc_st& kernel, const cudaLaunchConfig_t& how) {
  Launch launch{shape_of(kernel, how.gridDim, how.blockDim, how.dynamicSmemBytes)};
  require(how.attrs || !how.numAttrs);
  for (const cudaLaunchAttribute& attribute : std::span(how.attrs, how.numAttrs)) apply(attribute, launch);
  return launch;
}

}  // namespace

const KernelFacts& facts_of(CUfunc_st& kernel) {
  if (!kernel.facts) kernel.facts = value_in<KernelFacts>(ask(request::DescribeKernel{kernel.handle}).data);
  return *kernel.facts;
}

int kernel_attribute(CUfunc_st& kernel, int attribute) {
  const KernelFacts& facts = facts_of(kernel);
  const u32 allowed = std::max<u32>(device_attribute(cudaDevAttrMaxSharedMemoryPerBlock), facts.static_shared_bytes);
  const isa::Dim3 cluster = facts.required_cluster.value_or(kernel.cluster);
  const std::array<s64, kClusterPolicy + 1> values{
      facts.max_threads,
      facts.static_shared_bytes,
      facts.constant_bytes,
      facts.local_bytes,
      facts.registers,
      facts.architecture,
      facts.architecture,
      facts.caches_global_loads,
      kernel.defaults.max_shared_bytes.value_or(allowed - facts.static_shared_bytes),
      kernel.defaults.carveout_percent,
      facts.needs_cluster,
      cluster.x,
      cluster.y,
      cluster.z,
      kernel.defaults.allows_large_clusters,
      kernel.cluster_policy};
  require(static_cast<size_t>(attribute) < values.size());
  return static_cast<int>(values[attribute]);
}

void set_kernel_attribute(CUfunc_st& kernel, int attribute, int value) {
  require(value >= (attribute == kCarveoutPercent ? cudaSharedmemCarveoutDefault : 0));
  switch (attribute) {
    case kMaxDynamicSharedBytes:
      require(value + facts_of(kernel).static_shared_bytes <= device_facts().max_shared_bytes_per_block);
      kernel.defaults.max_shared_bytes = value;
      return;
    case kCarveoutPercent:
      require(value <= cudaSharedmemCarveoutMaxShared);
      kernel.defaults.carveout_percent = value;
      return;
    case kClusterWidth:
    case kClusterHeight:
    case kClusterDepth:
      require(!facts_of(kernel).required_cluster, cudaErrorNotPermitted);
      *std::array{&kernel.cluster.x, &kernel.cluster.y, &kernel.cluster.z}[attribute - kClusterWidth] = value;
      return;
    case kAllowsLargeClusters: kernel.defaults.allows_large_clusters = value; return;
    case kClusterPolicy:
      if (value) warn("a kernel's preference for the scheduling of clusters is not modelled");
      kernel.cluster_policy = value;
      return;
    default: throw Failure{cudaErrorInvalidValue};
  }
}

Shape shape_of(const CUfunc_st& kernel, dim3 grid, dim3 block, size_t shared_bytes) {
  Shape shape = kernel.defaults;
  shape.grid = {grid.x, grid.y, grid.z};
  shape.block = {block.x, block.y, block.z};
  shape.shared_bytes = std::min<size_t>(shared_bytes, UINT32_MAX);
  if (shape.carveout_percent < 0) shape.carveout_percent = carveout_percent_for(context().cache_preference);
  if (kernel.cluster.volume()) shape.cluster = kernel.cluster;
  shape.stack_bytes = get_limit(cudaLimitStackSize);
  return shape;
}

std::string pack_parameters(const CUfunc_st& kernel, void** arguments) {
  std::string packed;
  for (const Parameter& parameter : kernel.parameters) {
    packed.resize(parameter.offset);
    packed.append(&given(static_cast<const char*>(given(arguments++))), parameter.bytes);
  }
  return packed;
}

void launch(const CUfunc_st& kernel, const cudaLaunchConfig_t& how, std::string parameters, bool is_cooperative) {
  CUstream_st& stream = stream_of(how.stream);
  Launch chosen = launch_of(kernel, how);
  chosen.shape.is_cooperative |= is_cooperative;
  submit(stream, {work::Kernel{kernel.handle, chosen.shape}, std::move(parameters), {}, chosen.priority});
  for (CUevent_st* event : chosen.events) record_event(*event, stream);
}

int count_blocks(const CUfunc_st& kernel, int threads, size_t shared_bytes) {
  require(threads > 0);
  return static_cast<int>(
      ask(request::CountBlocks{kernel.handle, shape_of(kernel, 1, threads, shared_bytes)}).head.value);
}

int count_clusters(const CUfunc_st& kernel, const cudaLaunchConfig_t& how) {
  return static_cast<int>(ask(request::CountClusters{kernel.handle, launch_of(kernel, how).shape}).head.value);
}

int largest_cluster(const CUfunc_st& kernel, const cudaLaunchConfig_t& how) {
  Shape shape = launch_of(kernel, how).shape;
  u32 blocks = shape.allows_large_clusters ? 16 : 8;
  for (; blocks > 0; --blocks) {
    shape.cluster = {blocks};
    if (ask(request::CountClusters{kernel.handle, shape}).head.value) break;
  }
  return static_cast<int>(blocks);
}

size_t shared_bytes_left(CUfunc_st& kernel, int blocks, int threads) {
  require(blocks > 0 && count_blocks(kernel, threads, 0) >= blocks);
  size_t fits = 0;
  for (size_t step = std::bit_floor<u32>(kernel_attribute(kernel, kMaxDynamicSharedBytes)); step; step /= 2) {
    if (count_blocks(kernel, threads, fits + step) >= blocks) fits += step;
  }
  return fits;
}

}  // namespace warpline::cuda
