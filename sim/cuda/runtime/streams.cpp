// Streams and events.
#include <algorithm>

#include "sim/cuda/runtime/call.h"

using namespace warpline::cuda;

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api_call([&] {
    require(stream != nullptr);
    *stream = create_stream(flags, priority);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api_call([&] { destroy_stream(stream); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api_call([&] { given(flags) = !stream_of(stream).is_blocking; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api_call([&] { given(priority) = stream_of(stream).priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api_call([&] { given(id) = stream_of(stream).number + 1; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api_call([&] {
    stream_of(stream);
    given(device) = 0;
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID id,
                                   const cudaLaunchAttributeValue* value) {
  return api_call([&] {
    if (id == cudaLaunchAttributePriority) {
      stream_of(stream).priority = std::clamp(given(value).priority, kGreatestPriority, kLeastPriority);
    } else if (id != cudaLaunchAttributeSynchronizationPolicy) {
      warn("of a stream's attributes only the priority is modelled, not access policy windows or memory domains");
    }
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  set_if_wanted(least, kLeastPriority);
  set_if_wanted(greatest, kGreatestPriority);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api_call([&] { await(stream_of(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api_call([&] { require(await(stream_of(stream), true), cudaErrorNotReady); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return api_call([&] { wait_for_event(stream_of(stream), context().events.at(event)); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api_call([&] { call_on_host(stream_of(stream), function, data); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  return api_call([&] { add_callback(stream, callback, data, flags); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call([&] {
    require(event != nullptr);
    *event = create_event(flags);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call([&] { context().events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api_call([&] { record_event(context().events.at(event), stream_of(stream)); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call([&] { await(context().events.at(event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_call([&] { require(await(context().events.at(event), true), cudaErrorNotReady); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api_call(
      [&] { given(milliseconds) = milliseconds_between(context().events.at(start), context().events.at(end)); });
}

WARPLINE_ALIAS(cudaEventElapsedTime, cudaEventElapsedTime_v2)
WARPLINE_PER_THREAD(cudaEventRecord, _ptsz)
WARPLINE_PER_THREAD(cudaEventRecordWithFlags, _ptsz)
WARPLINE_PER_THREAD(cudaLaunchHostFunc, _ptsz)
WARPLINE_PER_THREAD(cudaStreamAddCallback, _ptsz)
WARPLINE_PER_THREAD(cudaStreamGetFlags, _ptsz)
WARPLINE_PER_THREAD(cudaStreamGetPriority, _ptsz)
WARPLINE_PER_THREAD(cudaStreamGetId, _ptsz)
WARPLINE_PER_THREAD(cudaStreamGetDevice, _ptsz)
WARPLINE_PER_THREAD(cudaStreamSetAttribute, _ptsz)
WARPLINE_PER_THREAD(cudaStreamQuery, _ptsz)
WARPLINE_PER_THREAD(cudaStreamSynchronize, _ptsz)
WARPLINE_PER_THREAD(cudaStreamWaitEvent, _ptsz)
