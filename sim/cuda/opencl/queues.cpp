// Command queues and events.
#include <cmath>
#include <span>

#include "sim/cuda/opencl/objects.h"

namespace warpline::cuda::opencl {
namespace {

std::vector<WorkId> work_of(cl_uint count, const cl_event* events, cl_int otherwise) {
  expect((count == 0) == (events == nullptr), otherwise);
  std::vector<WorkId> work;
  for (const _cl_event* event : std::span(events, count)) {
    expect(_cl_event::references().contains(event), otherwise);
    work.push_back(event->last);
  }
  return work;
}

// A queue that may run its commands in any order may also run them in order.
cl_command_queue create_queue(cl_context owner, cl_device_id, cl_command_queue_properties properties, cl_int* code) {
  return create(code, [&] {
    expect(!(properties & ~(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      warn("an out-of-order queue is not modelled: its commands run in order; use several queues");
    const auto queue = std::make_shared<_cl_command_queue>();
    queue->context = &_cl_context::at(owner);
    queue->properties = properties;
    queue->stream.number = ++context().streams_made;
    return _cl_command_queue::publish(queue);
  });
}

// OpenCL 2.0's form, which programs call without asking for the version.
cl_command_queue create_queue_from_list(cl_context owner, cl_device_id device, const cl_ulong* list, cl_int* code) {
  return create_queue(owner, device, list && list[0] == CL_QUEUE_PROPERTIES ? list[1] : 0, code);
}

cl_int get_queue_info(cl_command_queue handle, cl_command_queue_info what, size_t room, void* place, size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    const _cl_command_queue& queue = _cl_command_queue::at(handle);
    switch (what) {
      case CL_QUEUE_CONTEXT: return info.value<cl_context>(queue.context);
      case CL_QUEUE_DEVICE: return info.value<cl_device_id>(the_device());
      case CL_QUEUE_REFERENCE_COUNT: return info.value<cl_uint>(queue.reference_count());
      case CL_QUEUE_PROPERTIES: return info.value<cl_command_queue_properties>(queue.properties);
      default: expect(false);
    }
  });
}

cl_int finish(cl_command_queue queue) {
  return cl_call([&] { await(_cl_command_queue::at(queue).stream); });
}

template <cl_command_type kType>
cl_int enqueue_marker(cl_command_queue queue, cl_uint count, const cl_event* events, cl_event* event) {
  return enqueue({queue, kType, count, events, event}, [](CUstream_st& stream) { return submit(stream, {}); });
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  return cl_call([&] {
    expect(count && events);
    await(work_of(count, events, CL_INVALID_EVENT));
  });
}

cl_int status_of(const _cl_event& event) {
  if (!event.queue) return event.status;
  try {
    return await(std::vector{event.last}, true) ? CL_COMPLETE : CL_SUBMITTED;
  } catch (const Failure&) {
    return CL_OUT_OF_RESOURCES;
  }
}

cl_int get_event_info(cl_event handle, cl_event_info what, size_t room, void* place, size_t* bytes) {
  const Info info{room, place, bytes};
  return cl_call([&] {
    const _cl_event& event = _cl_event::at(handle);
    switch (what) {
      case CL_EVENT_COMMAND_QUEUE: return info.value<cl_command_queue>(event.queue);
      case CL_EVENT_CONTEXT: return info.value<cl_context>(event.context);
      case CL_EVENT_COMMAND_TYPE: return info.value<cl_command_type>(event.type);
      case CL_EVENT_COMMAND_EXECUTION_STATUS: return info.value<cl_int>(status_of(event));
      case CL_EVENT_REFERENCE_COUNT: return info.value<cl_uint>(event.reference_count());
      default: expect(false);
    }
  });
}

cl_int get_profiling_info(cl_event handle, cl_profiling_info what, size_t room, void* place, size_t* bytes) {
  return cl_call([&] {
    const _cl_event::Hold event = _cl_event::hold(handle);
    expect(event->queue && event->queue->properties & CL_QUEUE_PROFILING_ENABLE, CL_PROFILING_INFO_NOT_AVAILABLE);
    expect(what >= CL_PROFILING_COMMAND_QUEUED && what <= CL_PROFILING_COMMAND_END);
    expect(status_of(*event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
    const u64 cycle = what == CL_PROFILING_COMMAND_END     ? times_of(event->last).end
                      : what == CL_PROFILING_COMMAND_START ? times_of(event->first).start
                                                           : times_of(event->first).submitted;
    Info{room, place, bytes}.value<cl_ulong>(
        std::llround(static_cast<double>(cycle) * 1000 / device_facts().clock_mhz));
  });
}

cl_event create_user_event(cl_context owner, cl_int* code) {
  return create(code, [&] {
    const auto event = std::make_shared<_cl_event>();
    event->context = &_cl_context::at(owner);
    event->last = submit_after({}, {}, {work::HostCall{}});
    return _cl_event::publish(event);
  });
}

cl_int set_user_event(cl_event handle, cl_int status) {
  return cl_call([&] {
    _cl_event& event = _cl_event::at(handle);
    expect(!event.queue, CL_INVALID_EVENT);
    expect(event.status == CL_SUBMITTED, CL_INVALID_OPERATION);
    expect(status <= CL_COMPLETE);
    if (status < 0) warn("the failure of a user's event is not modelled: the commands that wait for it still run");
    event.status = status;
    ask(request::Release{event.last});
  });
}

// Whatever state it asks for, it is called once the command is complete.
cl_int set_event_callback(cl_event handle, cl_int state, void (*callback)(cl_event, cl_int, void*), void* data) {
  return cl_call([&] {
    expect(callback != nullptr);
    _cl_event::publish(_cl_event::hold(handle));
    submit_after({handle->last}, {}, host_work([=](cudaError_t fault) {
                   callback(handle, fault ? CL_OUT_OF_RESOURCES : state, data);
                   release_object(handle);
                 }));
  });
}

}  // namespace

cl_int enqueue(const Command& command, const std::function<WorkId(CUstream_st&)>& submit_to) {
  return cl_call([&] {
    _cl_command_queue& queue = _cl_command_queue::at(command.queue);
    const std::vector<WorkId> awaited = work_of(command.count, command.events, CL_INVALID_EVENT_WAIT_LIST);
    if (!awaited.empty()) submit(queue.stream, {}, awaited);
    const auto event = std::make_shared<_cl_event>();
    event->first = submit_to(queue.stream);
    if (!event->first) event->first = submit(queue.stream, {});
    event->last = queue.stream.last;
    event->context = queue.context;
    event->queue = &queue;
    event->type = command.type;
    if (command.event) *command.event = _cl_event::publish(event);
    if (command.blocks) await(queue.stream);
  });
}

std::vector<WorkId> work_of_all_queues() {
  std::vector<WorkId> work;
  for (const auto& [queue, holds] : _cl_command_queue::references()) work.push_back(queue->stream.last);
  return work;
}

void add_queue_calls(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = create_queue;
  table.clCreateCommandQueueWithProperties = reinterpret_cast<void*>(create_queue_from_list);
  table.clRetainCommandQueue = retain;
  table.clReleaseCommandQueue = release_object<_cl_command_queue, true>;
  table.clGetCommandQueueInfo = get_queue_info;
  table.clFlush = [](cl_command_queue queue) { return cl_call([&] { _cl_command_queue::at(queue); }); };
  table.clFinish = finish;
  table.clEnqueueMarkerWithWaitList = enqueue_marker<CL_COMMAND_MARKER>;
  table.clEnqueueBarrierWithWaitList = enqueue_marker<CL_COMMAND_BARRIER>;
  table.clEnqueueMarker = [](cl_command_queue queue, cl_event* event) {
    return enqueue_marker<CL_COMMAND_MARKER>(queue, 0, nullptr, event);
  };
  table.clEnqueueBarrier = table.clFlush;
  table.clEnqueueWaitForEvents = [](cl_command_queue queue, cl_uint count, const cl_event* events) {
    return enqueue_marker<CL_COMMAND_BARRIER>(queue, count, events, nullptr);
  };
  table.clWaitForEvents = wait_for_events;
  table.clGetEventInfo = get_event_info;
  table.clGetEventProfilingInfo = get_profiling_info;
  table.clRetainEvent = retain;
  table.clReleaseEvent = release_object;
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event;
  table.clSetEventCallback = set_event_callback;
}

}  // namespace warpline::cuda::opencl
