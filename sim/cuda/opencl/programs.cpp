// Programs, their kernels, and launches.
#include <filesystem>

#include "sim/cuda/client/kernels.h"
#include "sim/cuda/client/modules.h"
#include "sim/cuda/opencl/binary.h"
#include "sim/cuda/opencl/objects.h"

namespace warpline::cuda::opencl {
namespace {

using Sizes = std::array<size_t, 3>;

_cl_program::Hold new_program(cl_context owner) {
  auto program = std::make_shared<_cl_program>();
  program->context = &_cl_context::at(owner);
  return program;
}

cl_program create_from_source(cl_context owner, cl_uint count, const char** texts, const size_t* lengths,
                              cl_int* code) {
  return create(code, [&] {
    const _cl_program::Hold program = new_program(owner);
    expect(count && texts);
    for (cl_uint i = 0; i < count; ++i) {
      expect(texts[i] != nullptr);
      program->source.append(texts[i], strnlen(texts[i], lengths && lengths[i] ? lengths[i] : SIZE_MAX / 2));
    }
    return _cl_program::publish(program);
  });
}

cl_program create_from_binary(cl_context owner, cl_uint count, const cl_device_id*, const size_t* lengths,
                              const unsigned char** binaries, cl_int* statuses, cl_int* code) {
  return create(code, [&] {
    const _cl_program::Hold program = new_program(owner);
    expect(count == 1 && lengths && binaries && binaries[0]);
    program->binary.assign(reinterpret_cast<const char*>(binaries[0]), lengths[0]);
    const bool is_ours = program->binary.starts_with(kPtxasNote);
    set_if_wanted(statuses, is_ours ? CL_SUCCESS : CL_INVALID_BINARY);
    expect(is_ours, CL_INVALID_BINARY);
    return _cl_program::publish(program);
  });
}

void compile(_cl_program& program) {
  std::error_code lost;
  const std::string folder = std::filesystem::current_path(lost);
  const Message<Reply> reply =
      exchange(request::BuildOpenCl{}, program.source + '\0' + folder + '\0' + program.options);
  const size_t log_at = reply.head.error ? 0 : reply.data.find('\0') + 1;
  program.log = reply.data.substr(log_at);
  expect(!reply.head.error,
         program.log.starts_with("invalid build") ? CL_INVALID_BUILD_OPTIONS : CL_BUILD_PROGRAM_FAILURE);
  program.binary = reply.data.substr(0, log_at - 1);
}

cl_int build(cl_program handle, cl_uint, const cl_device_id*, const char* options, void (*notify)(cl_program, void*),
             void* data) {
  const cl_int code = cl_call([&] {
    _cl_program& program = _cl_program::at(handle);
    program.options = options ? options : "";
    program.status = CL_BUILD_ERROR;
    if (!program.source.empty() || program.binary.empty()) compile(program);
    program.module = load_module(program.binary, false);
    program.status = CL_BUILD_SUCCESS;
  });
  if (notify && code != CL_INVALID_PROGRAM) notify(handle, data);
  return code;
}

std::vector<std::string> kernels_of(const _cl_program& program) {
  expect(program.status == CL_BUILD_SUCCESS, CL_INVALID_PROGRAM_EXECUTABLE);
  return kernel_names(*program.module);
}

cl_int get_program_info(cl_program handle, cl_program_info what, size_t room, void* place, size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    const _cl_program& program = _cl_program::at(handle);
    std::string names;
    switch (what) {
      case CL_PROGRAM_REFERENCE_COUNT: return info.value<cl_uint>(program.reference_count());
      case CL_PROGRAM_CONTEXT: return info.value<cl_context>(program.context);
      case CL_PROGRAM_NUM_DEVICES: return info.value<cl_uint>(1);
      case CL_PROGRAM_DEVICES: return info.value<cl_device_id>(the_device());
      case CL_PROGRAM_SOURCE: return info.text(program.source);
      case CL_PROGRAM_BINARY_SIZES: return info.value<size_t>(program.binary.size());
      case CL_PROGRAM_BINARIES:
        expect(!place || room >= sizeof place);
        if (char* binary = place ? *static_cast<char**>(place) : nullptr)
          program.binary.copy(binary, program.binary.size());
        return set_if_wanted(bytes, sizeof place);
      case CL_PROGRAM_NUM_KERNELS: return info.value<size_t>(kernels_of(program).size());
      case CL_PROGRAM_KERNEL_NAMES:
        for (const std::string& name : kernels_of(program)) names += (names.empty() ? "" : ";") + name;
        return info.text(names);
      default: expect(false);
    }
  });
}

cl_int get_build_info(cl_program handle, cl_device_id, cl_program_build_info what, size_t room, void* place,
                      size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    const _cl_program& program = _cl_program::at(handle);
    switch (what) {
      case CL_PROGRAM_BUILD_STATUS: return info.value<cl_build_status>(program.status);
      case CL_PROGRAM_BUILD_OPTIONS: return info.text(program.options);
      case CL_PROGRAM_BUILD_LOG: return info.text(program.log);
      case CL_PROGRAM_BINARY_TYPE:
        return info.value<cl_uint>(program.binary.empty() ? 0 : CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
      default: expect(false);
    }
  });
}

cl_kernel create_kernel(cl_program handle, const char* name, cl_int* code) {
  return create(code, [&] {
    const auto kernel = std::make_shared<_cl_kernel>();
    kernel->program = _cl_program::hold(handle);
    expect(name != nullptr);
    expect(std::ranges::count(kernels_of(*handle), name), CL_INVALID_KERNEL_NAME);
    kernel->function = &find_kernel(*handle->module, name);
    for (const char space : text_of_note(handle->binary, arguments_note(name))) kernel->arguments.push_back({space});
    expect(kernel->arguments.size() == kernel->function->parameters.size(), CL_INVALID_KERNEL_DEFINITION);
    return _cl_kernel::publish(kernel);
  });
}

cl_int create_all_kernels(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  return cl_call([&] {
    const std::vector<std::string> names = kernels_of(_cl_program::at(handle));
    expect(!kernels || room >= names.size());
    for (size_t i = 0; kernels && i < names.size(); ++i) kernels[i] = create_kernel(handle, names[i].c_str(), nullptr);
    set_if_wanted(count, names.size());
  });
}

cl_int set_argument(cl_kernel handle, cl_uint index, size_t bytes, const void* value) {
  return cl_call([&] {
    expect(index < _cl_kernel::at(handle).arguments.size(), CL_INVALID_ARG_INDEX);
    _cl_kernel::Argument& argument = handle->arguments[index];
    if (argument.space == 'l') {
      expect(!value, CL_INVALID_ARG_VALUE);
      expect(bytes > 0, CL_INVALID_ARG_SIZE);
      argument = {argument.space, "", bytes};
      return;
    }
    expect(bytes == handle->function->parameters[index].bytes, CL_INVALID_ARG_SIZE);
    if (argument.space == 'v') {
      expect(value != nullptr, CL_INVALID_ARG_VALUE);
      argument.value = std::string(static_cast<const char*>(value), bytes);
    } else {
      cl_mem buffer = value ? *static_cast<const cl_mem*>(value) : nullptr;
      argument.value = bytes_of_value(buffer ? _cl_mem::at(buffer).address : 0);
    }
  });
}

struct Arguments {
  std::string packed;
  u64 local_bytes = 0;
};

// A __local argument is its offset in dynamic shared memory.
Arguments arguments_of(const _cl_kernel& kernel) {
  constexpr u64 kAlignment = 16;
  Arguments all;
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const auto& [space, value, local_bytes] = kernel.arguments[i];
    const u64 offset = round_up(all.local_bytes, kAlignment);
    all.packed.resize(kernel.function->parameters[i].offset);
    all.packed += space == 'l' ? std::string(bytes_of_value(offset)) : value.value_or("");
    if (space == 'l') all.local_bytes = offset + std::min<u64>(local_bytes, UINT32_MAX);
  }
  return all;
}

cl_int get_kernel_info(cl_kernel handle, cl_kernel_info what, size_t room, void* place, size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    const _cl_kernel& kernel = _cl_kernel::at(handle);
    switch (what) {
      case CL_KERNEL_FUNCTION_NAME: return info.text(kernel.function->name);
      case CL_KERNEL_NUM_ARGS: return info.value<cl_uint>(kernel.arguments.size());
      case CL_KERNEL_REFERENCE_COUNT: return info.value<cl_uint>(kernel.reference_count());
      case CL_KERNEL_CONTEXT: return info.value<cl_context>(kernel.program->context);
      case CL_KERNEL_PROGRAM:
        // The program may have let go of it.
        if (!_cl_program::references().contains(kernel.program.get())) _cl_program::publish(kernel.program);
        return info.value<cl_program>(kernel.program.get());
      case CL_KERNEL_ATTRIBUTES: return info.text("");
      default: expect(false);
    }
  });
}

Sizes required_group(const KernelFacts& facts) {
  const isa::Dim3 block = facts.required_block.value_or(isa::Dim3{0, 0, 0});
  return {block.x, block.y, block.z};
}

cl_int get_group_info(cl_kernel handle, cl_device_id, cl_kernel_work_group_info what, size_t room, void* place,
                      size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    const KernelFacts& facts = facts_of(*_cl_kernel::at(handle).function);
    switch (what) {
      case CL_KERNEL_WORK_GROUP_SIZE: return info.value<size_t>(facts.max_threads);
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return info.value<Sizes>(required_group(facts));
      case CL_KERNEL_LOCAL_MEM_SIZE:
        return info.value<cl_ulong>(facts.static_shared_bytes + arguments_of(*handle).local_bytes);
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return info.value<size_t>(kWarpLanes);
      case CL_KERNEL_PRIVATE_MEM_SIZE: return info.value<cl_ulong>(facts.local_bytes);
      default: expect(false);
    }
  });
}

// Along each axis in turn, the most work-items that divide it, up to 256 in all.
Sizes choose_group(const Sizes& items, const KernelFacts& facts) {
  if (facts.required_block) return required_group(facts);
  Sizes group{};
  size_t left = std::min(256U, facts.max_threads);
  for (size_t axis = 0; axis < 3; ++axis) {
    group[axis] = axis == 2 ? std::min<size_t>(left, device_facts().max_block_z) : left;
    while (items[axis] % group[axis]) --group[axis];
    left /= group[axis];
  }
  return group;
}

Shape shape_for(_cl_kernel& kernel, cl_uint axes, const size_t* first, const size_t* global, const size_t* local) {
  expect(axes >= 1 && axes <= 3, CL_INVALID_WORK_DIMENSION);
  expect(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE);
  const KernelFacts& facts = facts_of(*kernel.function);
  Sizes items{1, 1, 1}, group{1, 1, 1};
  std::copy_n(global, axes, items.begin());
  if (local) std::copy_n(local, axes, group.begin());
  if (!local) group = choose_group(items, facts);
  expect(!facts.required_block || group == required_group(facts), CL_INVALID_WORK_GROUP_SIZE);
  for (size_t axis = 0; axis < 3; ++axis) {
    expect(group[axis] <= (axis == 2 ? device_facts().max_block_z : device_facts().max_threads_per_block),
           CL_INVALID_WORK_ITEM_SIZE);
    expect(group[axis] && items[axis] % group[axis] == 0, CL_INVALID_WORK_GROUP_SIZE);
    expect(items[axis] && items[axis] / group[axis] <= INT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE);
    expect(!first || axis >= axes || first[axis] <= UINT32_MAX, CL_INVALID_GLOBAL_OFFSET);
  }
  expect(group[0] * group[1] * group[2] <= device_facts().max_threads_per_block, CL_INVALID_WORK_GROUP_SIZE);
  Shape shape = shape_of(*kernel.function, dim3(items[0] / group[0], items[1] / group[1], items[2] / group[2]),
                         dim3(group[0], group[1], group[2]), arguments_of(kernel).local_bytes);
  if (first) std::copy_n(first, axes, shape.first_item.begin());
  shape.axes = axes;
  return shape;
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel handle, cl_uint axes, const size_t* first, const size_t* global,
                      const size_t* local, cl_uint count, const cl_event* events, cl_event* event) {
  return enqueue({queue, CL_COMMAND_NDRANGE_KERNEL, count, events, event}, [&](CUstream_st& stream) {
    _cl_kernel& kernel = _cl_kernel::at(handle);
    expect(std::ranges::all_of(kernel.arguments, [](auto& each) { return each.value.has_value(); }),
           CL_INVALID_KERNEL_ARGS);
    const work::Kernel launch{kernel.function->handle, shape_for(kernel, axes, first, global, local)};
    try {
      return submit(stream, {launch, arguments_of(kernel).packed});
    } catch (const Failure&) {
      throw Refusal{CL_OUT_OF_RESOURCES};
    }
  });
}

}  // namespace

void add_program_calls(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = create_from_source;
  table.clCreateProgramWithBinary = create_from_binary;
  table.clRetainProgram = retain;
  table.clReleaseProgram = release_object;
  table.clBuildProgram = build;
  table.clGetProgramInfo = get_program_info;
  table.clGetProgramBuildInfo = get_build_info;
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_all_kernels;
  table.clRetainKernel = retain;
  table.clReleaseKernel = release_object;
  table.clSetKernelArg = set_argument;
  table.clGetKernelInfo = get_kernel_info;
  table.clGetKernelArgInfo = [](cl_kernel, cl_uint, cl_kernel_arg_info, size_t, void*, size_t*) {
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  };
  table.clGetKernelWorkGroupInfo = get_group_info;
  table.clEnqueueNDRangeKernel = enqueue_kernel;
  table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* events,
                           cl_event* event) {
    const size_t one = 1;
    return enqueue_kernel(queue, kernel, 1, nullptr, &one, &one, count, events, event);
  };
}

}  // namespace warpline::cuda::opencl
