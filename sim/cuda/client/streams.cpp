#include "sim/cuda/client/streams.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "sim/cuda/client/device.h"
#include "sim/cuda/client/early_reads.h"
#include "sim/cuda/client/graphs.h"
#include "sim/cuda/client/registered_memory.h"

namespace warpline::cuda {
namespace {

using HostFunction = std::function<void(cudaError_t)>;

thread_local bool has_own_stream = false;

// Each call's tag is its function.
void run_host_functions() {
  while (true) {
    const Message<Reply> next = exchange(request::NextHostCall{});
    const std::unique_ptr<HostFunction> function(reinterpret_cast<HostFunction*>(pointer_to(value_in<u64>(next.data))));
    stop_watching_results();
    reconcile_registered_memory();
    (*function)(next.head.fault);
    reconcile_registered_memory();
    exchange(request::Release{next.head.value});
  }
}

u64 wait_for_device(const request::Any& request, std::string_view data = {}, bool is_query = false) {
  const std::vector<HostRead> reads = stop_watching_results();
  reconcile_registered_memory();
  const u64 answer = ask_and_wait(request, data).head.value;
  reconcile_registered_memory();
  // A host may poll a flag between its queries.
  if (!is_query) report_if_changed(reads);
  return answer;
}

// The legacy stream follows all the blocking streams, and they follow it.
std::vector<WorkId> predecessors_in(const CUstream_st& stream) {
  std::vector<WorkId> work{stream.last};
  if (&stream == &context().legacy_stream) {
    for (const auto& [number, last] : context().since_legacy) work.push_back(last);
  } else if (stream.is_blocking) {
    work.push_back(context().legacy_stream.last);
  }
  return work;
}

}  // namespace

bool use_thread_stream(bool choice) { return std::exchange(has_own_stream, choice); }

CUstream_st& stream_of(const CUstream_st* handle) {
  constexpr u64 kLegacy = 1, kPerThread = 2;
  const u64 number = handle ? address_of(handle) : has_own_stream ? kPerThread : kLegacy;
  if (number == kLegacy) return context().legacy_stream;
  if (number != kPerThread) return context().streams.at(handle);
  const auto [own, is_new] = context().thread_streams.try_emplace(static_cast<pid_t>(syscall(SYS_gettid)));
  if (is_new) own->second.number = ++context().streams_made;
  return own->second;
}

CUstream_st* create_stream(unsigned flags, int priority) {
  constexpr unsigned kNonBlocking = 1;
  require(flags <= kNonBlocking);
  return context().streams.add(
      {flags != kNonBlocking, std::clamp(priority, kGreatestPriority, kLeastPriority), ++context().streams_made});
}

void destroy_stream(CUstream_st* handle) {
  if (CUgraph_st* graph = context().streams.at(handle).capture) std::erase(graph->capturing, handle);
  context().streams.remove(handle);
}

Work host_work(HostFunction function) { return {.what = work::HostCall{}, .host_function = std::move(function)}; }

WorkId submit_after(const std::vector<WorkId>& predecessors, const CUstream_st& stream, const Work& work,
                    bool is_in_graph) {
  request::Submit request{work.what, static_cast<u32>(predecessors.size()), stream.number,
                          work.priority.value_or(stream.priority), is_in_graph};
  if (work.host_function) {
    static bool has_thread = false;
    if (!std::exchange(has_thread, true)) std::thread(run_host_functions).detach();
    request.work = work::HostCall{address_of(new HostFunction(work.host_function))};
  }
  reconcile_registered_memory();
  context().last_submitted = ask(request, std::string(bytes_of_values(predecessors)) + work.data).head.value;
  watch_results_of(work);
  return context().last_submitted;
}

WorkId submit(CUstream_st& stream, const Work& work, std::vector<WorkId> also_after) {
  if (stream.capture) return capture(stream, work), 0;
  const bool is_legacy = &stream == &context().legacy_stream;
  if (is_legacy) refuse_during_blocking_capture();
  std::ranges::copy(predecessors_in(stream), std::back_inserter(also_after));
  stream.last = submit_after(also_after, stream, work);
  if (is_legacy) {
    context().since_legacy.clear();
  } else if (stream.is_blocking) {
    context().since_legacy[stream.number] = stream.last;
  }
  return stream.last;
}

void call_on_host(CUstream_st& stream, void (*function)(void*), void* data) {
  require(function != nullptr);
  submit(stream, host_work([=](cudaError_t fault) {
           if (!fault) function(data);
         }));
}

void add_callback(CUstream_st* handle, void (*callback)(CUstream_st*, cudaError_t, void*), void* data, unsigned flags) {
  require(callback && !flags);
  submit(stream_of(handle), host_work([=](cudaError_t fault) { callback(handle, fault, data); }));
}

bool await(const std::vector<WorkId>& work, bool is_query) {
  const bool has_ended = wait_for_device(request::Wait{is_query}, bytes_of_values(work), is_query);
  check_for_fault();
  return has_ended;
}

bool await(CUstream_st& stream, bool is_query) {
  refuse_during_capture(stream);
  return await(predecessors_in(stream), is_query);
}

bool await(const CUevent_st& event, bool is_query) {
  require(!event.capture_id, cudaErrorCapturedEvent);
  return await(std::vector{event.marker}, is_query);
}

void await_all() {
  const WorkId last = context().last_submitted;
  if (last == context().last_awaited) return;
  wait_for_device(request::WaitForAll{});
  context().last_awaited = last;
  check_for_fault();
}

CUevent_st* create_event(unsigned flags) {
  constexpr unsigned kDisableTiming = 2, kAllFlags = 7;
  require(flags <= kAllFlags);
  return context().events.add({.is_timed = !(flags & kDisableTiming)});
}

void record_event(CUevent_st& event, CUstream_st& stream) {
  event.capture_id = stream.capture ? stream.capture->id : 0;
  event.nodes = stream.last_nodes;
  if (!stream.capture) event.marker = submit(stream, {});
}

void wait_for_event(CUstream_st& stream, const CUevent_st& event) {
  if (event.capture_id) return join_capture(stream, event);
  if (!event.marker) return;
  require(!stream.capture, cudaErrorStreamCaptureIsolation);
  submit(stream, {}, {event.marker});
}

WorkTimes times_of(WorkId work) { return value_in<WorkTimes>(ask(request::TimeWork{work}).data); }

float milliseconds_between(const CUevent_st& start, const CUevent_st& end) {
  require(start.is_timed && end.is_timed && start.marker && end.marker, cudaErrorInvalidResourceHandle);
  const std::vector markers{start.marker, end.marker};
  // A program that forgot to wait gets its answer: on a GPU, short work would have ended by now.
  await(markers);
  const auto cycle_of = [](WorkId marker) { return static_cast<double>(times_of(marker).end); };
  return static_cast<float>((cycle_of(markers[1]) - cycle_of(markers[0])) / (device_facts().clock_mhz * 1e3));
}

}  // namespace warpline::cuda
