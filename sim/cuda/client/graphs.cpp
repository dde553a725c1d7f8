#include "sim/cuda/client/graphs.h"

#include <algorithm>

#include "sim/cuda/client/streams.h"

namespace warpline::cuda {
namespace {

// Whether every node comes before one of `last`, or is one.
bool leads_only_to(const CUgraph_st& graph, const std::vector<size_t>& last) {
  std::set<size_t> reached(last.begin(), last.end());
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    if (!reached.contains(index)) return false;
    reached.insert(graph.nodes[index].predecessors.begin(), graph.nodes[index].predecessors.end());
  }
  return true;
}

}  // namespace

CUgraph_st* create_graph() { return context().graphs.add({.id = ++context().graphs_made}); }

CUgraph_st* copy_graph(const CUgraph_st* graph) {
  const CUgraph_st& original = context().graphs.at(graph);
  CUgraph_st* copy = create_graph();
  copy->nodes = original.nodes;
  copy->memory = original.memory;
  return copy;
}

void destroy_graph(CUgraph_st* graph) {
  require(context().graphs.at(graph).capturing.empty(), cudaErrorIllegalState);
  const auto memory = std::move(graph->memory);  // freeing it lets other threads in, so it goes last
  context().graphs.remove(graph);
}

// The host pays for one call, whatever the graph holds.
void launch_graph(const CUgraph_st& graph, CUstream_st& stream) {
  if (stream.capture) {
    for (const CUgraphNode_st& node : graph.nodes) capture(stream, node.work);
    return;
  }
  const WorkId start = submit(stream, {});
  std::vector<WorkId> submitted;
  for (const CUgraphNode_st& node : graph.nodes) {
    std::vector predecessors{start};
    for (const size_t index : node.predecessors) predecessors.push_back(submitted[index]);
    submitted.push_back(submit_after(predecessors, stream, node.work, true));
  }
  submit(stream, {}, submitted);
}

void update_graph(CUgraph_st& executable, const CUgraph_st& graph) {
  const auto is_alike = [](const CUgraphNode_st& a, const CUgraphNode_st& b) {
    return a.predecessors == b.predecessors && a.work.what.index() == b.work.what.index();
  };
  require(std::ranges::equal(executable.nodes, graph.nodes, is_alike), cudaErrorGraphExecUpdateFailure);
  executable.nodes = graph.nodes;
  executable.memory = graph.memory;
}

void list_nodes(CUgraph_st& graph, CUgraphNode_st** nodes, size_t* count) {
  for (size_t i = 0; nodes && i < given(count); ++i) nodes[i] = i < graph.nodes.size() ? &graph.nodes[i] : nullptr;
  given(count) = nodes ? std::min(*count, graph.nodes.size()) : graph.nodes.size();
}

CUgraphNode_st* add_node(CUgraph_st& graph, std::span<CUgraphNode_st* const> predecessors,
                         const std::function<void(CUstream_st*)>& submit_to) {
  CUstream_st recorder{.capture = &graph};
  for (const CUgraphNode_st* node : predecessors) {
    require(node && node->index < graph.nodes.size() && node == &graph.nodes[node->index]);
    recorder.last_nodes.push_back(node->index);
  }
  const std::shared_ptr<CUstream_st> stream(context().streams.add(recorder), destroy_stream);
  const size_t before = graph.nodes.size();
  submit_to(stream.get());
  if (graph.nodes.size() == before) capture(*stream, {});
  return &graph.nodes.back();
}

void begin_capture(CUstream_st& stream) {
  require(&stream != &context().legacy_stream, cudaErrorStreamCaptureUnsupported);
  require(!stream.capture, cudaErrorIllegalState);
  stream.capture = create_graph();
  stream.capture->capturing = {&stream};
  context().captures[stream.capture->id] = stream.capture;
}

CUgraph_st* end_capture(CUstream_st& stream) {
  CUgraph_st* graph = stream.capture;
  require(graph != nullptr, cudaErrorIllegalState);
  require(graph->capturing.front() == &stream, cudaErrorStreamCaptureUnmatched);
  const cudaError_t error = graph->is_spoilt                           ? cudaErrorStreamCaptureInvalidated
                            : leads_only_to(*graph, stream.last_nodes) ? cudaSuccess
                                                                       : cudaErrorStreamCaptureUnjoined;
  for (CUstream_st* each : graph->capturing) {
    each->capture = nullptr;
    each->last_nodes.clear();
  }
  graph->capturing.clear();
  context().captures.erase(graph->id);
  if (error) context().graphs.remove(graph);
  require(!error, error);
  return graph;
}

int capture_status(const CUstream_st& stream) { return stream.capture ? 1 + stream.capture->is_spoilt : 0; }

void capture(CUstream_st& stream, const Work& work) {
  CUgraph_st& graph = *stream.capture;
  require(!graph.is_spoilt, cudaErrorStreamCaptureInvalidated);
  if (const auto* launch = std::get_if<work::Kernel>(&work.what))
    ask(request::CheckLaunch{launch->kernel, launch->shape});
  graph.nodes.push_back({work, stream.last_nodes, graph.nodes.size()});
  stream.last_nodes = {graph.nodes.back().index};
}

void join_capture(CUstream_st& stream, const CUevent_st& event) {
  const auto found = context().captures.find(event.capture_id);
  require(found != context().captures.end(), cudaErrorCapturedEvent);
  require(&stream != &context().legacy_stream, cudaErrorStreamCaptureImplicit);
  require(!stream.capture || stream.capture == found->second, cudaErrorStreamCaptureMerge);
  if (!stream.capture) found->second->capturing.push_back(&stream);
  stream.capture = found->second;
  stream.last_nodes.insert(stream.last_nodes.end(), event.nodes.begin(), event.nodes.end());
}

void refuse_during_capture(const CUstream_st& stream) {
  if (!stream.capture) return;
  stream.capture->is_spoilt = true;
  throw Failure{cudaErrorStreamCaptureUnsupported};
}

// Work in the legacy stream would have to follow work that is only being recorded.
void refuse_during_blocking_capture() {
  for (const auto& [id, graph] : context().captures) {
    if (std::ranges::none_of(graph->capturing, &CUstream_st::is_blocking)) continue;
    graph->is_spoilt = true;
    throw Failure{cudaErrorStreamCaptureImplicit};
  }
}

}  // namespace warpline::cuda
