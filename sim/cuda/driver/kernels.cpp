// Launches, the attributes of kernels, occupancy and tensor maps.
#include "sim/cuda/client/kernels.h"

#include <algorithm>

#include "isa/exec/tensor_map.h"
#include "sim/cuda/driver/call.h"

using namespace warpline;
using namespace warpline::cuda;

struct CUlaunchConfig {
  dim3 grid, block;
  unsigned shared_bytes;
  CUstream stream;
  cudaLaunchAttribute* attributes;
  unsigned attribute_count;

  cudaLaunchConfig_t in_runtime_form() const {
    return {grid, block, shared_bytes, stream, attributes, attribute_count};
  }
};

namespace {

CUfunc_st& kernel_at(CUfunction handle) { return context().kernels.at(handle); }

// `extra` is a list of keys and values that gives the parameters ready packed.
std::string parameters_from(const CUfunc_st& kernel, void** arguments, void** extra) {
  constexpr u64 kBuffer = 1, kBufferBytes = 2;
  if (!extra) return pack_parameters(kernel, arguments);
  require(!arguments);
  std::map<u64, void*> values;
  for (; *extra; extra += 2) values[address_of(extra[0])] = extra[1];
  const size_t bytes = values.empty() ? 0 : given(static_cast<size_t*>(values[kBufferBytes]));
  return bytes ? std::string(&given(static_cast<char*>(values[kBuffer])), bytes) : "";
}

}  // namespace

WARPLINE_DRIVER cuLaunchKernelEx(const CUlaunchConfig* how, CUfunction kernel, void** arguments, void** extra) {
  return driver_call([&] {
    launch(kernel_at(kernel), given(how).in_runtime_form(), parameters_from(kernel_at(kernel), arguments, extra));
  });
}
WARPLINE_DRIVER cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                               unsigned y, unsigned z, unsigned shared_bytes, CUstream stream, void** arguments,
                               void** extra) {
  const CUlaunchConfig how{{grid_x, grid_y, grid_z}, {x, y, z}, shared_bytes, stream};
  return cuLaunchKernelEx(&how, kernel, arguments, extra);
}
WARPLINE_DRIVER cuLaunchCooperativeKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                          unsigned x, unsigned y, unsigned z, unsigned shared_bytes, CUstream stream,
                                          void** arguments) {
  cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative, {.cooperative = 1}};
  const CUlaunchConfig how{{grid_x, grid_y, grid_z}, {x, y, z}, shared_bytes, stream, &cooperative, 1};
  return cuLaunchKernelEx(&how, kernel, arguments, nullptr);
}
WARPLINE_PER_THREAD(cuLaunchKernelEx, _ptsz)
WARPLINE_PER_THREAD(cuLaunchKernel, _ptsz)
WARPLINE_PER_THREAD(cuLaunchCooperativeKernel, _ptsz)

WARPLINE_DRIVER cuFuncGetAttribute(int* value, int attribute, CUfunction kernel) {
  return give(value, [&] { return kernel_attribute(kernel_at(kernel), attribute); });
}
WARPLINE_ALIAS(cuFuncGetAttribute, cuKernelGetAttribute)
WARPLINE_DRIVER cuFuncSetAttribute(CUfunction kernel, int attribute, int value) {
  return driver_call([&] { set_kernel_attribute(kernel_at(kernel), attribute, value); });
}
WARPLINE_DRIVER cuKernelSetAttribute(int attribute, int value, CUfunction kernel) {
  return cuFuncSetAttribute(kernel, attribute, value);
}
WARPLINE_DRIVER cuFuncSetCacheConfig(CUfunction kernel, int preference) {
  return driver_call(
      [&] { set_kernel_attribute(kernel_at(kernel), kCarveoutPercent, carveout_percent_for(preference)); });
}
WARPLINE_ALIAS(cuFuncSetCacheConfig, cuKernelSetCacheConfig)
WARPLINE_DRIVER cuFuncSetSharedMemConfig(CUfunction /*kernel*/, int bank_size) {
  return driver_call([&] { set_bank_size(bank_size); });
}
// Only cuLaunchGrid, which we lack, would use the shape. PyCUDA sets it before every launch.
WARPLINE_DRIVER cuFuncSetBlockShape(CUfunction kernel) {
  return driver_call([&] { kernel_at(kernel); });
}
WARPLINE_DRIVER cuFuncGetName(const char** name, CUfunction kernel) {
  return give(name, [&] { return kernel_at(kernel).name.c_str(); });
}
WARPLINE_ALIAS(cuFuncGetName, cuKernelGetName)
WARPLINE_DRIVER cuFuncGetModule(CUmodule* module, CUfunction kernel) {
  return give(module, [&] { return kernel_at(kernel).module; });
}
WARPLINE_DRIVER cuFuncGetParamInfo(CUfunction kernel, size_t index, size_t* offset, size_t* bytes) {
  return driver_call([&] {
    require(index < kernel_at(kernel).parameters.size());
    set_if_wanted(offset, kernel->parameters[index].offset);
    set_if_wanted(bytes, kernel->parameters[index].bytes);
  });
}
WARPLINE_ALIAS(cuFuncGetParamInfo, cuKernelGetParamInfo)

WARPLINE_DRIVER cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction kernel, int threads,
                                                            size_t shared_bytes) {
  return give(blocks, [&] { return count_blocks(kernel_at(kernel), threads, shared_bytes); });
}
WARPLINE_ALIAS(cuOccupancyMaxActiveBlocksPerMultiprocessor, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
WARPLINE_DRIVER cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction kernel, int blocks, int threads) {
  return give(bytes, [&] { return shared_bytes_left(kernel_at(kernel), blocks, threads); });
}
WARPLINE_DRIVER cuOccupancyMaxActiveClusters(int* clusters, CUfunction kernel, const CUlaunchConfig* how) {
  return give(clusters, [&] { return count_clusters(kernel_at(kernel), given(how).in_runtime_form()); });
}
WARPLINE_DRIVER cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction kernel, const CUlaunchConfig* how) {
  return give(blocks, [&] { return largest_cluster(kernel_at(kernel), given(how).in_runtime_form()); });
}

// The largest block that keeps the most threads resident, and the grid that fills the GPU with it.
WARPLINE_DRIVER cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction kernel,
                                                 size_t (*shared_bytes_for)(int), size_t shared_bytes, int limit) {
  return driver_call([&] {
    constexpr int kWarp = kWarpLanes;
    const int most = kernel_attribute(kernel_at(kernel), kMaxThreads), cores = static_cast<int>(device_facts().cores);
    given(grid) = given(block) = 0;
    for (int threads = limit > 0 ? std::min(limit, most) : most; threads > 0; threads = (threads - 1) / kWarp * kWarp) {
      const int blocks =
          cores * count_blocks(*kernel, threads, shared_bytes_for ? shared_bytes_for(threads) : shared_bytes);
      if (blocks * threads > *grid * *block) std::tie(*grid, *block) = std::pair(blocks, threads);
    }
  });
}
WARPLINE_ALIAS(cuOccupancyMaxPotentialBlockSize, cuOccupancyMaxPotentialBlockSizeWithFlags)

WARPLINE_DRIVER cuTensorMapEncodeTiled(isa::TensorMap* result, unsigned type, unsigned rank, void* address,
                                       const u64* dims, const u64* strides, const u32* box, const u32* element_strides,
                                       unsigned interleave, unsigned swizzle, unsigned promotion, unsigned fills_nan) {
  using enum isa::TensorMap::Element;
  // As CUtensorMapDataType numbers them.
  constexpr std::array kElements{U8, U16, U32, S32, U64, S64, F16, F32, F64, Bf16, F32Ftz, Tf32, Tf32Ftz};
  constexpr unsigned kPromoteTo128 = 2;
  return give(result, [&] {
    require(type < kElements.size() && rank - 1 < isa::TensorMap::kMaxRank && dims && box && element_strides);
    require((strides || rank == 1) && interleave <= 2 && swizzle <= 3 && promotion <= 3 && fills_nan <= 1);
    isa::TensorMap map{.address = address_of(address),
                       .last_dimension = rank - 1,
                       .element = kElements[type],
                       .interleave = static_cast<u8>(interleave),
                       .swizzle = static_cast<u8>(swizzle),
                       .fills_nan = static_cast<u8>(fills_nan)};
    for (u32 axis = 0; axis < rank; ++axis) {
      require(dims[axis] <= UINT32_MAX);
      map.dims[axis] = dims[axis];
      map.box[axis] = box[axis];
      map.element_strides[axis] = element_strides[axis];
      if (axis > 0) map.strides[axis - 1] = strides[axis - 1];
    }
    ask(request::CheckTensorMap{}, bytes_of_value(map));
    if (promotion > kPromoteTo128) warn("a tensor map's L2 promotion is not modelled");
    return map;
  });
}
WARPLINE_DRIVER cuTensorMapReplaceAddress(isa::TensorMap* map, void* address) {
  return driver_call([&] { given(map).address = address_of(address); });
}
