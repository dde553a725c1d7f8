// Graphs: work that is recorded once, and submitted at each launch.
#pragma once

#include <span>

#include "sim/cuda/client/context.h"

namespace warpline::cuda {

CUgraph_st* create_graph();
CUgraph_st* copy_graph(const CUgraph_st* graph);
void destroy_graph(CUgraph_st* graph);
void launch_graph(const CUgraph_st& graph, CUstream_st& stream);
// Gives an executable graph the work of another of the same form.
void update_graph(CUgraph_st& executable, const CUgraph_st& graph);
// Fills as much of `nodes` as `*count` allows, or with none only counts.
void list_nodes(CUgraph_st& graph, CUgraphNode_st** nodes, size_t* count);

// What `submit_to(stream)` submits becomes a node.
CUgraphNode_st* add_node(CUgraph_st& graph, std::span<CUgraphNode_st* const> predecessors,
                         const std::function<void(CUstream_st*)>& submit_to);

void begin_capture(CUstream_st& stream);
CUgraph_st* end_capture(CUstream_st& stream);
// As cudaStreamCaptureStatus numbers it: none, under way or spoilt.
int capture_status(const CUstream_st& stream);

// For streams.cpp.
void capture(CUstream_st& stream, const Work& work);
void join_capture(CUstream_st& stream, const CUevent_st& event);
void refuse_during_capture(const CUstream_st& stream);
void refuse_during_blocking_capture();

}  // namespace warpline::cuda
