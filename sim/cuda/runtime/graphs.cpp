// Graphs, by capture and node by node.
#include "sim/cuda/client/graphs.h"

#include <utility>

#include "sim/cuda/client/copies.h"
#include "sim/cuda/runtime/call.h"

using namespace warpline::cuda;

namespace {

using SubmitTo = std::function<cudaError_t(cudaStream_t)>;

cudaError_t add_call(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                     const SubmitTo& submit_to) {
  return api_call([&] {
    require(node && (after || !count));
    *node =
        add_node(context().graphs.at(graph), {after, count}, [&](cudaStream_t stream) { succeed(submit_to(stream)); });
  });
}

SubmitTo kernel_call(const cudaKernelNodeParams* kernel) {
  return [=](cudaStream_t stream) {
    return cudaLaunchKernel(given(kernel).func, kernel->gridDim, kernel->blockDim, kernel->kernelParams,
                            kernel->sharedMemBytes, stream);
  };
}

}  // namespace

// Whatever the mode, only the calls that would have to wait for captured work are refused.
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return api_call([&] { begin_capture(stream_of(stream)); });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  thread_local cudaStreamCaptureMode current = cudaStreamCaptureModeGlobal;
  return api_call([&] { std::swap(given(mode), current); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api_call([&] {
    given(graph) = nullptr;
    *graph = end_capture(stream_of(stream));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api_call([&] { given(status) = static_cast<cudaStreamCaptureStatus>(capture_status(stream_of(stream))); });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return api_call([&] {
    require(graph && !flags);
    *graph = create_graph();
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* copy, cudaGraph_t graph) {
  return api_call([&] { given(copy) = copy_graph(graph); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api_call([&] { destroy_graph(graph); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return api_call([&] { list_nodes(context().graphs.at(graph), nodes, count); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* kernel) {
  return add_call(node, graph, after, count, kernel_call(kernel));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* box) {
  return add_call(node, graph, after, count, [&](cudaStream_t stream) { return cudaMemcpy3DAsync(box, stream); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return add_call(node, graph, after, count,
                  [&](cudaStream_t stream) { return cudaMemcpyAsync(to, from, bytes, kind, stream); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* set) {
  return add_call(node, graph, after, count, [&](cudaStream_t stream) {
    require(given(set).elementSize - 1 < sizeof set->value);
    fill({address_of(set->dst), set->pitch}, bytes_of_value(set->value).substr(0, set->elementSize),
         {set->width * set->elementSize, set->height}, stream_of(stream), CopyMode::Staged);
    return cudaSuccess;
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* call) {
  return add_call(node, graph, after, count,
                  [&](cudaStream_t stream) { return cudaLaunchHostFunc(stream, given(call).fn, call->userData); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
  return add_call(node, graph, after, count, [](cudaStream_t) { return cudaSuccess; });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* kernel) {
  return api_call([&] {
    require(std::holds_alternative<work::Kernel>(given(node).work.what));
    CUgraph_st scratch;
    node->work = add_node(scratch, {}, [&](cudaStream_t stream) { succeed(kernel_call(kernel)(stream)); })->work;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
  return cudaGraphClone(executable, graph);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* kernel) {
  return api_call([&] {
    require(given(node).index < context().graphs.at(executable).nodes.size());
    succeed(cudaGraphKernelNodeSetParams(&executable->nodes[node->index], kernel));
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
  const cudaError_t error =
      api_call([&] { update_graph(context().graphs.at(executable), context().graphs.at(graph)); });
  if (outcome) *outcome = {error ? cudaGraphExecUpdateErrorTopologyChanged : cudaGraphExecUpdateSuccess};
  return error;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return api_call([&] { launch_graph(context().graphs.at(executable), stream_of(stream)); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t /*stream*/) {
  return api_call([&] { context().graphs.at(executable); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return cudaGraphDestroy(executable); }

WARPLINE_PER_THREAD(cudaStreamBeginCapture, _ptsz)
WARPLINE_PER_THREAD(cudaStreamEndCapture, _ptsz)
WARPLINE_PER_THREAD(cudaStreamIsCapturing, _ptsz)
WARPLINE_PER_THREAD(cudaGraphLaunch, _ptsz)
WARPLINE_PER_THREAD(cudaGraphUpload, _ptsz)
