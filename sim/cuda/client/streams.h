// Streams, events and host functions. The server knows only which work follows which; the rules for that are here.
#pragma once

#include "sim/cuda/client/context.h"

namespace warpline::cuda {

// A lower number is more urgent.
constexpr int kLeastPriority = 0, kGreatestPriority = -5;

// Whether the null stream is this thread's own, or the legacy one. Returns what it was.
bool use_thread_stream(bool choice);
// Also takes the null, legacy and per-thread handles.
CUstream_st& stream_of(const CUstream_st* handle);
CUstream_st* create_stream(unsigned flags, int priority);
void destroy_stream(CUstream_st* handle);

// Returns at once. During a capture it adds a node, and returns 0.
WorkId submit(CUstream_st& stream, const Work& work, std::vector<WorkId> also_after = {});
// With no predecessors but these.
WorkId submit_after(const std::vector<WorkId>& predecessors, const CUstream_st& stream, const Work& work,
                    bool is_in_graph = false);
// It runs on a thread of its own, outside any call.
Work host_work(std::function<void(cudaError_t fault)> function);
void call_on_host(CUstream_st& stream, void (*function)(void*), void* data);
// Unlike that, it is called after a fault too.
void add_callback(CUstream_st* handle, void (*callback)(CUstream_st*, cudaError_t, void*), void* data, unsigned flags);

// A query returns whether the work has ended. Both throw the error of a kernel's fault.
bool await(const std::vector<WorkId>& work, bool is_query = false);
bool await(CUstream_st& stream, bool is_query = false);
bool await(const CUevent_st& event, bool is_query = false);
void await_all();

CUevent_st* create_event(unsigned flags);
void record_event(CUevent_st& event, CUstream_st& stream);
void wait_for_event(CUstream_st& stream, const CUevent_st& event);
float milliseconds_between(const CUevent_st& start, const CUevent_st& end);
WorkTimes times_of(WorkId work);

}  // namespace warpline::cuda
