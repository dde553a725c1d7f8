// Streams, events and graphs.
#include "sim/cuda/client/graphs.h"
#include "sim/cuda/driver/call.h"

using namespace warpline;
using namespace warpline::cuda;

WARPLINE_DRIVER cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return give(stream, [&] { return create_stream(flags, priority); });
}
WARPLINE_DRIVER cuStreamCreate(CUstream* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, kLeastPriority);
}
WARPLINE_DRIVER cuStreamDestroy_v2(CUstream stream) {
  return driver_call([&] { destroy_stream(stream); });
}
WARPLINE_DRIVER cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return give(flags, [&] { return !stream_of(stream).is_blocking; });
}
WARPLINE_DRIVER cuStreamGetPriority(CUstream stream, int* priority) {
  return give(priority, [&] { return stream_of(stream).priority; });
}
WARPLINE_DRIVER cuStreamGetId(CUstream stream, u64* id) {
  return give(id, [&] { return stream_of(stream).number + 1; });
}
WARPLINE_DRIVER cuStreamGetCtx(CUstream /*stream*/, CUcontext* owner) {
  return give(owner, [] { return context_stack().empty() ? &primary_context() : context_stack().back(); });
}
WARPLINE_DRIVER cuStreamSynchronize(CUstream stream) {
  return driver_call([&] { await(stream_of(stream)); });
}
WARPLINE_DRIVER cuStreamQuery(CUstream stream) {
  return driver_call([&] { require(await(stream_of(stream), true), cudaErrorNotReady); });
}
WARPLINE_DRIVER cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
  return driver_call([&] { wait_for_event(stream_of(stream), context().events.at(event)); });
}
WARPLINE_DRIVER cuLaunchHostFunc(CUstream stream, void (*function)(void*), void* data) {
  return driver_call([&] { call_on_host(stream_of(stream), function, data); });
}
WARPLINE_DRIVER cuStreamAddCallback(CUstream stream, void (*callback)(CUstream, cudaError_t, void*), void* data,
                                    unsigned flags) {
  return driver_call([&] { add_callback(stream, callback, data, flags); });
}

WARPLINE_DRIVER cuEventCreate(CUevent* event, unsigned flags) {
  return give(event, [&] { return create_event(flags); });
}
WARPLINE_DRIVER cuEventDestroy_v2(CUevent event) {
  return driver_call([&] { context().events.remove(event); });
}
WARPLINE_DRIVER cuEventRecord(CUevent event, CUstream stream) {
  return driver_call([&] { record_event(context().events.at(event), stream_of(stream)); });
}
WARPLINE_ALIAS(cuEventRecord, cuEventRecordWithFlags)
WARPLINE_DRIVER cuEventSynchronize(CUevent event) {
  return driver_call([&] { await(context().events.at(event)); });
}
WARPLINE_DRIVER cuEventQuery(CUevent event) {
  return driver_call([&] { require(await(context().events.at(event), true), cudaErrorNotReady); });
}
WARPLINE_DRIVER cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return give(milliseconds, [&] { return milliseconds_between(context().events.at(start), context().events.at(end)); });
}
WARPLINE_ALIAS(cuEventElapsedTime, cuEventElapsedTime_v2)

WARPLINE_DRIVER cuStreamBeginCapture_v2(CUstream stream, int /*mode*/) {
  return driver_call([&] { begin_capture(stream_of(stream)); });
}
WARPLINE_DRIVER cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return give(graph, [&] { return end_capture(stream_of(stream)); });
}
WARPLINE_DRIVER cuStreamIsCapturing(CUstream stream, int* status) {
  return give(status, [&] { return capture_status(stream_of(stream)); });
}
WARPLINE_DRIVER cuGraphInstantiateWithFlags(CUgraph* executable, CUgraph graph, u64 /*flags*/) {
  return give(executable, [&] { return copy_graph(graph); });
}
WARPLINE_DRIVER cuGraphLaunch(CUgraph executable, CUstream stream) {
  return driver_call([&] { launch_graph(context().graphs.at(executable), stream_of(stream)); });
}
WARPLINE_DRIVER cuGraphGetNodes(CUgraph graph, CUgraphNode_st** nodes, size_t* count) {
  return driver_call([&] { list_nodes(context().graphs.at(graph), nodes, count); });
}
WARPLINE_DRIVER cuGraphDestroy(CUgraph graph) {
  return driver_call([&] { destroy_graph(graph); });
}
WARPLINE_ALIAS(cuGraphDestroy, cuGraphExecDestroy)

WARPLINE_PER_THREAD(cuEventRecord, _ptsz)
WARPLINE_PER_THREAD(cuEventRecordWithFlags, _ptsz)
WARPLINE_PER_THREAD(cuLaunchHostFunc, _ptsz)
WARPLINE_PER_THREAD(cuStreamAddCallback, _ptsz)
WARPLINE_PER_THREAD(cuStreamGetFlags, _ptsz)
WARPLINE_PER_THREAD(cuStreamGetPriority, _ptsz)
WARPLINE_PER_THREAD(cuStreamGetId, _ptsz)
WARPLINE_PER_THREAD(cuStreamGetCtx, _ptsz)
WARPLINE_PER_THREAD(cuStreamQuery, _ptsz)
WARPLINE_PER_THREAD(cuStreamSynchronize, _ptsz)
WARPLINE_PER_THREAD(cuStreamWaitEvent, _ptsz)
WARPLINE_PER_THREAD(cuStreamBeginCapture_v2, _ptsz)
WARPLINE_PER_THREAD(cuStreamEndCapture, _ptsz)
WARPLINE_PER_THREAD(cuStreamIsCapturing, _ptsz)
WARPLINE_PER_THREAD(cuGraphLaunch, _ptsz)
