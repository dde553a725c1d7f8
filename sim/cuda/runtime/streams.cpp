// Streams and events. Every call finishes its work before it returns, so there is never anything to wait for.
#include "sim/cuda/runtime/context.h"

using namespace warpline::cuda;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api_call([&] {
    require(stream && flags <= cudaStreamNonBlocking);
    *stream = context().streams.add({flags});
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api_call([&] { context().streams.remove(stream); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api_call([&] { given(flags) = is_built_in(stream) ? 0 : context().streams.at(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api_call([&] {
    check_stream(stream);
    given(priority) = 0;
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  for (int* priority : {least, greatest}) {
    if (priority) *priority = 0;
  }
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, int* status) {
  return api_call([&] {
    check_stream(stream);
    given(status) = 0;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return in_stream(stream, cudaDeviceSynchronize); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return in_stream(stream, cudaEventSynchronize, event);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  if (!function) return remember(cudaErrorInvalidValue);
  const cudaError_t error = cudaStreamSynchronize(stream);
  if (!error) function(data);
  return error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  if (!callback || flags) return remember(cudaErrorInvalidValue);
  const cudaError_t error = cudaStreamSynchronize(stream);
  if (error != cudaErrorInvalidResourceHandle) callback(stream, error, data);
  return error;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call([&] {
    require(event != nullptr);
    *event = context().events.add({.is_timed = !(flags & cudaEventDisableTiming)});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call([&] { context().events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api_call([&] {
    check_stream(stream);
    context().events.at(event).cycle = context().cycle;
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call([&] { context().events.at(event); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api_call([&] {
    const auto cycle_of = [](cudaEvent_t handle) {
      const CUevent_st& event = context().events.at(handle);
      require(event.is_timed && event.cycle, cudaErrorInvalidResourceHandle);
      return static_cast<double>(*event.cycle);
    };
    given(milliseconds) = static_cast<float>((cycle_of(end) - cycle_of(start)) / (device_facts().clock_mhz * 1e3));
  });
}

WARPLINE_ALIAS(cudaEventElapsedTime, _v2)
WARPLINE_ALIAS(cudaEventRecord, _ptsz)
WARPLINE_ALIAS(cudaEventRecordWithFlags, _ptsz)
WARPLINE_ALIAS(cudaLaunchHostFunc, _ptsz)
WARPLINE_ALIAS(cudaStreamAddCallback, _ptsz)
WARPLINE_ALIAS(cudaStreamGetFlags, _ptsz)
WARPLINE_ALIAS(cudaStreamGetPriority, _ptsz)
WARPLINE_ALIAS(cudaStreamIsCapturing, _ptsz)
WARPLINE_ALIAS(cudaStreamQuery, _ptsz)
WARPLINE_ALIAS(cudaStreamSynchronize, _ptsz)
WARPLINE_ALIAS(cudaStreamWaitEvent, _ptsz)
