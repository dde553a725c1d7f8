// The platform, its one device, and contexts.
#include "sim/cuda/include/cuda_runtime_device.h"
#include "sim/cuda/opencl/objects.h"

namespace warpline::cuda::opencl {
namespace {

constexpr const char* kVersion = "OpenCL 1.2 Warpline";
constexpr const char* kExtensions =
    "cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64 cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_icd cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
    "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics";

template <class Handle>
void list_one(Handle only, cl_uint room, Handle* handles, cl_uint* count) {
  expect(handles ? room > 0 : count != nullptr);
  set_if_wanted(handles, only);
  set_if_wanted(count, 1);
}

bool includes_gpu(cl_device_type type) { return type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT); }

cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return cl_call([&] { list_one(the_platform(), room, platforms, count); });
}

cl_int get_devices(cl_platform_id, cl_device_type type, cl_uint room, cl_device_id* devices, cl_uint* count) {
  return cl_call([&] {
    set_if_wanted(count, 0);
    expect(includes_gpu(type), CL_DEVICE_NOT_FOUND);
    list_one(the_device(), room, devices, count);
  });
}

cl_int get_platform_info(cl_platform_id, cl_platform_info what, size_t room, void* place, size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    switch (what) {
      case CL_PLATFORM_PROFILE: return info.text("FULL_PROFILE");
      case CL_PLATFORM_VERSION: return info.text(kVersion);
      case CL_PLATFORM_NAME:
      case CL_PLATFORM_VENDOR:
      case CL_PLATFORM_ICD_SUFFIX_KHR: return info.text("Warpline");
      case CL_PLATFORM_EXTENSIONS: return info.text("cl_khr_icd");
      default: expect(false);
    }
  });
}

// Flags and enumerations of 32 bits too.
std::optional<cl_uint> device_number(const DeviceFacts& gpu, cl_device_info what) {
  if ((what >= CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR && what <= CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE) ||
      (what >= CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR && what <= CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF))
    return 1;
  switch (what) {
    case CL_DEVICE_MAX_COMPUTE_UNITS: return gpu.cores;
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return 3;
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return static_cast<cl_uint>(gpu.clock_mhz);
    case CL_DEVICE_ADDRESS_BITS: return 64;
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return 1024;  // bits
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return 128;
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return CL_READ_WRITE_CACHE;
    case CL_DEVICE_MAX_CONSTANT_ARGS: return 9;
    case CL_DEVICE_LOCAL_MEM_TYPE:  // CL_LOCAL
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    case CL_DEVICE_REFERENCE_COUNT: return 1;
    case CL_DEVICE_VENDOR_ID:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS:
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return 0;
    default: return std::nullopt;
  }
}

// Sizes, bit fields and handles.
std::optional<cl_ulong> device_long_number(const DeviceFacts& gpu, cl_device_info what) {
  if (what >= CL_DEVICE_IMAGE2D_MAX_WIDTH && what <= CL_DEVICE_IMAGE3D_MAX_DEPTH) return 0;
  switch (what) {
    case CL_DEVICE_TYPE: return CL_DEVICE_TYPE_GPU;
    case CL_DEVICE_PLATFORM: return address_of(the_platform());
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return gpu.max_threads_per_block;
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return gpu.memory_bytes;
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return gpu.l2_bytes;
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return isa::kConstantBankBytes;
    case CL_DEVICE_LOCAL_MEM_SIZE: return device_attribute(cudaDevAttrMaxSharedMemoryPerBlock);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return 4096;
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return 1 << 20;
    case CL_DEVICE_QUEUE_PROPERTIES: return CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_SINGLE_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF |
             CL_FP_FMA;
    case CL_DEVICE_EXECUTION_CAPABILITIES:  // CL_EXEC_KERNEL
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return 1;
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
    case CL_DEVICE_PARENT_DEVICE:
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_PARTITION_TYPE: return 0;
    default: return std::nullopt;
  }
}

cl_int get_device_info(cl_device_id, cl_device_info what, size_t room, void* place, size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    const DeviceFacts& gpu = device_facts();
    if (const auto number = device_number(gpu, what)) return info.value<cl_uint>(*number);
    if (const auto number = device_long_number(gpu, what)) return info.value<cl_ulong>(*number);
    switch (what) {
      case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return info.value<std::array<size_t, 3>>(
            {gpu.max_threads_per_block, gpu.max_threads_per_block, gpu.max_block_z});
      case CL_DEVICE_NAME: return info.text(gpu.name.data());
      case CL_DEVICE_VENDOR: return info.text("Warpline");
      case CL_DEVICE_PROFILE: return info.text("FULL_PROFILE");
      case CL_DEVICE_VERSION: return info.text(kVersion);
      case CL_DRIVER_VERSION: return info.text("1.0");
      case CL_DEVICE_OPENCL_C_VERSION: return info.text("OpenCL C 1.2 ");
      case CL_DEVICE_EXTENSIONS: return info.text(kExtensions);
      case CL_DEVICE_BUILT_IN_KERNELS: return info.text("");
      default: expect(false);
    }
  });
}

using ErrorCallback = void (*)(const char*, const void*, size_t, void*);

cl_context create_context_of_type(const cl_context_properties* properties, cl_device_type type, ErrorCallback, void*,
                                  cl_int* code) {
  return create(code, [&] {
    expect(includes_gpu(type), CL_DEVICE_NOT_FOUND);
    const auto made = std::make_shared<_cl_context>();
    for (const cl_context_properties* next = properties; next && *next; next += 2) {
      expect(*next == CL_CONTEXT_PLATFORM || *next == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY);
      made->properties.assign(properties, next + 3);
    }
    return _cl_context::publish(made);
  });
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          ErrorCallback callback, void* data, cl_int* code) {
  if (count && devices) return create_context_of_type(properties, CL_DEVICE_TYPE_GPU, callback, data, code);
  set_if_wanted(code, CL_INVALID_VALUE);
  return nullptr;
}

cl_int get_context_info(cl_context handle, cl_context_info what, size_t room, void* place, size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    const _cl_context& asked = _cl_context::at(handle);
    switch (what) {
      case CL_CONTEXT_REFERENCE_COUNT: return info.value<cl_uint>(asked.reference_count());
      case CL_CONTEXT_NUM_DEVICES: return info.value<cl_uint>(1);
      case CL_CONTEXT_DEVICES: return info.value<cl_device_id>(the_device());
      case CL_CONTEXT_PROPERTIES: return info.raw(bytes_of_values(asked.properties));
      default: expect(false);
    }
  });
}

void* find_extension(const char* name) {
  const std::string_view wanted = name;
  return wanted == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(get_platforms)
         : wanted == "clGetPlatformInfo"    ? reinterpret_cast<void*>(get_platform_info)
                                            : nullptr;
}

[[noreturn]] void refuse_feature() {
  stop(
      "the program called a part of OpenCL that Warpline lacks: it has OpenCL 1.2 without images, samplers, "
      "sub-devices, native kernels and separate linking");
}

}  // namespace

cl_platform_id the_platform() {
  static _cl_platform_id platform;
  return &platform;
}

cl_device_id the_device() {
  static _cl_device_id device;
  return &device;
}

void add_platform_calls(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = get_platforms;
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceIDs = get_devices;
  table.clGetDeviceInfo = get_device_info;
  table.clRetainDevice = table.clReleaseDevice = [](cl_device_id) { return CL_SUCCESS; };
  table.clCreateContext = create_context;
  table.clCreateContextFromType = create_context_of_type;
  table.clRetainContext = retain;
  table.clReleaseContext = release_object<_cl_context, true>;
  table.clGetContextInfo = get_context_info;
  table.clGetExtensionFunctionAddress = find_extension;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
    return find_extension(name);
  };
  table.clUnloadPlatformCompiler = [](cl_platform_id) { return CL_SUCCESS; };
}

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch table = [] {
    std::array<void (*)(), sizeof(cl_icd_dispatch) / sizeof(void*)> refusals{};
    refusals.fill(refuse_feature);
    auto calls = std::bit_cast<cl_icd_dispatch>(refusals);
    for (const auto add : {add_platform_calls, add_queue_calls, add_buffer_calls, add_program_calls}) add(calls);
    return calls;
  }();
  return table;
}

}  // namespace warpline::cuda::opencl

// All that the ICD loader looks up by name.
void* clGetExtensionFunctionAddress(const char* name) { return warpline::cuda::opencl::find_extension(name); }

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return warpline::cuda::opencl::get_platforms(room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void* place, size_t* bytes) {
  return warpline::cuda::opencl::get_platform_info(platform, what, room, place, bytes);
}
