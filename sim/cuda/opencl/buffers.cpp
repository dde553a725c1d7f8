// Buffers, and the commands that copy, fill and map them. Every buffer lies in device memory.
#include "sim/cuda/client/copies.h"
#include "sim/cuda/client/memory.h"
#include "sim/cuda/opencl/objects.h"

namespace warpline::cuda::opencl {
namespace {

CopyMode mode_for(cl_bool blocks) { return blocks ? CopyMode::Blocking : CopyMode::Deferred; }

// The commands that are under way may still use it.
void free_when_unused(u64 address) {
  CUstream_st stream{.is_blocking = false};
  run_call([&] { release_in_stream(address, stream, work_of_all_queues()); });
}

cl_mem create_buffer(cl_context owner, cl_mem_flags flags, size_t bytes, void* host, cl_int* code) {
  return create(code, [&] {
    const auto buffer = std::make_shared<_cl_mem>();
    buffer->context = &_cl_context::at(owner);
    expect(bytes > 0 && bytes <= device_facts().memory_bytes, CL_INVALID_BUFFER_SIZE);
    expect((host != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0), CL_INVALID_HOST_PTR);
    buffer->flags = flags;
    buffer->bytes = bytes;
    buffer->host = flags & CL_MEM_USE_HOST_PTR ? static_cast<char*>(host) : nullptr;
    buffer->address = allocate(Region::Kind::Device, bytes, "clCreateBuffer");
    buffer->allocation.reset(pointer_to(buffer->address), [](void* start) { free_when_unused(address_of(start)); });
    CUstream_st stream{.is_blocking = false};
    if (host) copy({buffer->address}, {address_of(host)}, {bytes}, stream, CopyMode::Blocking);
    return _cl_mem::publish(buffer);
  });
}

Rows part_of(cl_mem handle, size_t offset, size_t bytes) {
  const _cl_mem& buffer = _cl_mem::at(handle);
  expect(offset <= buffer.bytes && bytes <= buffer.bytes - offset);
  return {buffer.address + offset};
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* code) {
  return create(code, [&] {
    constexpr size_t kAlignment = 128;
    expect(type == CL_BUFFER_CREATE_TYPE_REGION && region);
    const auto [offset, bytes] = *static_cast<const cl_buffer_region*>(region);
    const auto buffer = std::make_shared<_cl_mem>();
    buffer->address = part_of(parent, offset, bytes).address;
    expect(!parent->parent, CL_INVALID_MEM_OBJECT);
    expect(bytes > 0, CL_INVALID_BUFFER_SIZE);
    expect(offset % kAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    buffer->context = parent->context;
    buffer->flags = flags ? flags : parent->flags;
    buffer->bytes = bytes;
    buffer->offset = offset;
    buffer->host = parent->host ? parent->host + offset : nullptr;
    buffer->parent = _cl_mem::hold(parent);
    return _cl_mem::publish(buffer);
  });
}

cl_int get_buffer_info(cl_mem handle, cl_mem_info what, size_t room, void* place, size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    const _cl_mem& buffer = _cl_mem::at(handle);
    switch (what) {
      case CL_MEM_TYPE: return info.value<cl_mem_object_type>(CL_MEM_OBJECT_BUFFER);
      case CL_MEM_FLAGS: return info.value<cl_mem_flags>(buffer.flags);
      case CL_MEM_SIZE: return info.value<size_t>(buffer.bytes);
      case CL_MEM_HOST_PTR: return info.value<void*>(buffer.host);
      case CL_MEM_MAP_COUNT: return info.value<cl_uint>(buffer.mappings.size());
      case CL_MEM_REFERENCE_COUNT: return info.value<cl_uint>(buffer.reference_count());
      case CL_MEM_CONTEXT: return info.value<cl_context>(buffer.context);
      case CL_MEM_ASSOCIATED_MEMOBJECT: return info.value<cl_mem>(buffer.parent.get());
      case CL_MEM_OFFSET: return info.value<size_t>(buffer.offset);
      default: expect(false);
    }
  });
}

cl_int set_destructor(cl_mem handle, void (*callback)(cl_mem, void*), void* data) {
  return cl_call([&] {
    expect(callback != nullptr);
    _cl_mem::at(handle).destructor_callbacks.emplace_back(nullptr, [=](void*) {
      const Work call = host_work([=](cudaError_t) { callback(handle, data); });
      run_call([&] { submit_after(work_of_all_queues(), {}, call); });
    });
  });
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes, void* host,
                   cl_uint count, const cl_event* events, cl_event* event) {
  return enqueue({queue, CL_COMMAND_READ_BUFFER, count, events, event, blocks}, [&](CUstream_st& stream) {
    return copy({address_of(host)}, part_of(buffer, offset, bytes), {bytes}, stream, mode_for(blocks));
  });
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                    const void* host, cl_uint count, const cl_event* events, cl_event* event) {
  return enqueue({queue, CL_COMMAND_WRITE_BUFFER, count, events, event, blocks}, [&](CUstream_st& stream) {
    return copy(part_of(buffer, offset, bytes), {address_of(host)}, {bytes}, stream, mode_for(blocks));
  });
}

cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t bytes,
                   cl_uint count, const cl_event* events, cl_event* event) {
  return enqueue({queue, CL_COMMAND_COPY_BUFFER, count, events, event}, [&](CUstream_st& stream) {
    const Rows target = part_of(to, to_offset, bytes), source = part_of(from, from_offset, bytes);
    expect(std::max(target.address, source.address) - std::min(target.address, source.address) >= bytes,
           CL_MEM_COPY_OVERLAP);
    return copy(target, source, {bytes}, stream, CopyMode::Deferred);
  });
}

cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_bytes, size_t offset,
                   size_t bytes, cl_uint count, const cl_event* events, cl_event* event) {
  return enqueue({queue, CL_COMMAND_FILL_BUFFER, count, events, event}, [&](CUstream_st& stream) {
    expect(pattern && std::has_single_bit(pattern_bytes) && pattern_bytes <= 128 && bytes % pattern_bytes == 0);
    fill(part_of(buffer, offset, bytes), {static_cast<const char*>(pattern), pattern_bytes}, {bytes}, stream,
         CopyMode::Deferred);
    return stream.last;
  });
}

// One end of a copy of a box: a buffer, or without one the host's memory.
struct BoxEnd {
  cl_mem buffer;
  const void* host;
  const size_t* origin;
  size_t pitch, plane_pitch;

  Rows rows(const Extent& extent) const {
    Rows all{0, pitch ? pitch : extent.width};
    all.plane_pitch = plane_pitch ? plane_pitch : all.pitch * extent.height;
    expect(origin && all.pitch >= extent.width && all.plane_pitch >= all.pitch * extent.height);
    const u64 offset = all.at(origin[1], origin[2]) + origin[0];
    all.address = host ? address_of(host) + offset : part_of(buffer, offset, all.span(extent)).address;
    return all;
  }
};

cl_int copy_box(const Command& command, const BoxEnd& to, const BoxEnd& from, const size_t* size) {
  return enqueue(command, [&](CUstream_st& stream) {
    expect(size && size[0] && size[1] && size[2]);
    const Extent extent{size[0], size[1], size[2]};
    return copy(to.rows(extent), from.rows(extent), extent, stream, mode_for(command.blocks));
  });
}

cl_int read_box(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin, const size_t* host_origin,
                const size_t* size, size_t pitch, size_t plane_pitch, size_t host_pitch, size_t host_plane_pitch,
                void* host, cl_uint count, const cl_event* events, cl_event* event) {
  return copy_box({queue, CL_COMMAND_READ_BUFFER_RECT, count, events, event, blocks},
                  {nullptr, host, host_origin, host_pitch, host_plane_pitch},
                  {buffer, nullptr, origin, pitch, plane_pitch}, size);
}

cl_int write_box(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin, const size_t* host_origin,
                 const size_t* size, size_t pitch, size_t plane_pitch, size_t host_pitch, size_t host_plane_pitch,
                 const void* host, cl_uint count, const cl_event* events, cl_event* event) {
  return copy_box({queue, CL_COMMAND_WRITE_BUFFER_RECT, count, events, event, blocks},
                  {buffer, nullptr, origin, pitch, plane_pitch},
                  {nullptr, host, host_origin, host_pitch, host_plane_pitch}, size);
}

cl_int copy_between_boxes(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                          const size_t* to_origin, const size_t* size, size_t from_pitch, size_t from_plane_pitch,
                          size_t to_pitch, size_t to_plane_pitch, cl_uint count, const cl_event* events,
                          cl_event* event) {
  return copy_box({queue, CL_COMMAND_COPY_BUFFER_RECT, count, events, event},
                  {to, nullptr, to_origin, to_pitch, to_plane_pitch},
                  {from, nullptr, from_origin, from_pitch, from_plane_pitch}, size);
}

// A mapping is a copy, in the program's own memory for CL_MEM_USE_HOST_PTR and in pinned memory otherwise.
void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset, size_t bytes,
                 cl_uint count, const cl_event* events, cl_event* event, cl_int* code) {
  char* place = nullptr;
  set_if_wanted(code, enqueue({queue, CL_COMMAND_MAP_BUFFER, count, events, event, blocks}, [&](CUstream_st& stream) {
                  const Rows part = part_of(buffer, offset, bytes);
                  expect(bytes > 0);
                  _cl_mem::Mapping mapping{nullptr, offset, bytes, flags != CL_MAP_READ};
                  place = buffer->host ? buffer->host + offset
                                       : pointer_to(allocate(Region::Kind::Pinned, bytes, "clEnqueueMapBuffer"));
                  if (!buffer->host)
                    mapping.bytes.reset(place, [](char* start) { free_when_unused(address_of(start)); });
                  buffer->mappings.emplace(place, mapping);
                  const bool is_read = flags != CL_MAP_WRITE_INVALIDATE_REGION;
                  return is_read ? copy({address_of(place)}, part, {bytes}, stream, mode_for(blocks)) : 0;
                }));
  return place;
}

cl_int unmap_buffer(cl_command_queue queue, cl_mem buffer, void* place, cl_uint count, const cl_event* events,
                    cl_event* event) {
  return enqueue({queue, CL_COMMAND_UNMAP_MEM_OBJECT, count, events, event}, [&](CUstream_st& stream) {
    const auto found = _cl_mem::at(buffer).mappings.extract(place);
    expect(!found.empty());
    const auto& [bytes, offset, size, is_written] = found.mapped();
    return is_written ? copy(part_of(buffer, offset, size), {address_of(place)}, {size}, stream, CopyMode::Deferred)
                      : 0;
  });
}

cl_int migrate(cl_command_queue queue, cl_uint, const cl_mem*, cl_mem_migration_flags, cl_uint count,
               const cl_event* events, cl_event* event) {
  return enqueue({queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, count, events, event}, [](CUstream_st&) { return 0; });
}

}  // namespace

void add_buffer_calls(cl_icd_dispatch& table) {
  table.clCreateBuffer = create_buffer;
  table.clCreateSubBuffer = create_sub_buffer;
  table.clRetainMemObject = retain;
  table.clReleaseMemObject = release_object;
  table.clGetMemObjectInfo = get_buffer_info;
  table.clSetMemObjectDestructorCallback = set_destructor;
  table.clEnqueueReadBuffer = read_buffer;
  table.clEnqueueWriteBuffer = write_buffer;
  table.clEnqueueCopyBuffer = copy_buffer;
  table.clEnqueueFillBuffer = fill_buffer;
  table.clEnqueueReadBufferRect = read_box;
  table.clEnqueueWriteBufferRect = write_box;
  table.clEnqueueCopyBufferRect = copy_between_boxes;
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueUnmapMemObject = unmap_buffer;
  table.clEnqueueMigrateMemObjects = migrate;
  table.clGetSupportedImageFormats = [](cl_context, cl_mem_flags, cl_mem_object_type, cl_uint, cl_image_format*,
                                        cl_uint* count) {
    set_if_wanted(count, 0);
    return CL_SUCCESS;
  };
}

}  // namespace warpline::cuda::opencl
