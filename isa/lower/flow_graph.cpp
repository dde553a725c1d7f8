#include "isa/lower/flow_graph.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dominator_tree.hpp>
#include <ranges>

namespace warpline::isa::lower {
namespace {

Indices immediate_dominators(const std::vector<Indices>& edges, u32 root) {
  using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;
  Graph graph(edges.size());
  for (u32 from = 0; from < edges.size(); ++from) {
    for (const u32 to : edges[from]) boost::add_edge(from, to, graph);
  }
  std::vector<Graph::vertex_descriptor> tree(edges.size(), Graph::null_vertex());
  boost::lengauer_tarjan_dominator_tree(
      graph, root, boost::make_iterator_property_map(tree.begin(), boost::get(boost::vertex_index, graph)));
  return {tree.begin(), tree.end()};  // the null vertex narrows to kNowhere
}

// Whether a cycle is left once the edges that close natural loops are gone.
bool has_other_cycles(const FlowGraph& graph, const Dominators& dominators) {
  Indices waiting(graph.size()), ready{0};
  for (u32 block = 0; block < graph.size(); ++block) {
    for (const u32 next : graph.successors[block]) waiting[next] += !dominators.dominates(next, block);
  }
  for (size_t i = 0; i < ready.size(); ++i) {
    for (const u32 next : graph.successors[ready[i]]) {
      if (!dominators.dominates(next, ready[i]) && --waiting[next] == 0) ready.push_back(next);
    }
  }
  return ready.size() < graph.size();
}

}  // namespace

FlowGraph::FlowGraph(const Function& function)
    : block_of_label(function.label_count, kNowhere),
      successors(function.blocks.size()),
      predecessors(function.blocks.size()) {
  for (u32 block = 0; block < size(); ++block) block_of_label[function.blocks[block].label] = block;
  for (u32 block = 0; block < size(); ++block) {
    const auto connect = [&](u32 next) {
      if (!predecessors[next].empty() && predecessors[next].back() == block) return;
      successors[block].push_back(next);
      predecessors[next].push_back(block);
    };
    if (falls_through(function.blocks[block]) && block + 1 < size()) connect(block + 1);
    if (const Instruction* last = terminator(function.blocks[block]); last && last->kind == Kind::Branch) {
      for (const u32 label : last->targets) connect(block_of_label[label]);
    }
  }
}

Dominators::Dominators(const FlowGraph& graph)
    : parent(immediate_dominators(graph.successors, 0)), first_(graph.size()), subtree_(graph.size(), 1) {
  std::vector<Indices> children(graph.size());
  for (u32 block = graph.size(); block-- > 1;) children[parent[block]].push_back(block);
  for (Indices pending{0}; !pending.empty();) {
    const u32 block = pending.back();
    pending.pop_back();
    first_[block] = preorder.size();
    preorder.push_back(block);
    pending.insert(pending.end(), children[block].begin(), children[block].end());
  }
  for (u32 i = graph.size(); i-- > 1;) subtree_[parent[preorder[i]]] += subtree_[preorder[i]];
}

Indices post_dominators(const FlowGraph& graph) {
  const u32 end = graph.size();
  std::vector<Indices> reversed = graph.predecessors;
  reversed.emplace_back();
  std::vector<bool> reaches_end(end);
  const auto connect_to_end = [&](u32 last) {
    reversed[end].push_back(last);
    for (Indices pending{last}; !pending.empty();) {
      const u32 block = pending.back();
      pending.pop_back();
      if (reaches_end[block]) continue;
      reaches_end[block] = true;
      pending.insert(pending.end(), reversed[block].begin(), reversed[block].end());
    }
  };
  for (u32 block = 0; block < end; ++block) {
    if (graph.successors[block].empty()) connect_to_end(block);
  }
  // A loop that is left only by a guarded exit, or never, counts as ending at its last block.
  for (u32 block = end; block-- > 0;) {
    if (!reaches_end[block]) connect_to_end(block);
  }
  Indices tree = immediate_dominators(reversed, end);
  tree.pop_back();
  std::ranges::replace(tree, end, kNowhere);
  return tree;
}

Loops::Loops(const FlowGraph& graph, const Dominators& dominators)
    : innermost(graph.size(), kNowhere), is_irreducible(has_other_cycles(graph, dominators)) {
  for (const u32 header : std::views::reverse(dominators.preorder)) {
    Indices pending;
    for (const u32 from : graph.predecessors[header]) {
      if (dominators.dominates(header, from)) pending.push_back(from);
    }
    if (pending.empty()) continue;
    const u32 loop = all.size();
    all.push_back({.header = header});
    innermost[header] = loop;
    while (!pending.empty()) {
      u32 block = pending.back(), inner = innermost[block];
      pending.pop_back();
      if (inner == kNowhere) {
        innermost[block] = loop;
      } else {
        while (all[inner].parent != kNowhere) inner = all[inner].parent;
        if (inner == loop) continue;
        all[inner].parent = loop;
        block = all[inner].header;
      }
      pending.insert(pending.end(), graph.predecessors[block].begin(), graph.predecessors[block].end());
    }
  }
  for (Loop& loop : std::views::reverse(all)) {
    if (loop.parent != kNowhere) loop.depth = all[loop.parent].depth + 1;
  }
}

bool Loops::contains(u32 loop, u32 block) const {
  u32 inner = innermost[block];
  while (inner < loop) inner = all[inner].parent;
  return inner == loop;
}

}  // namespace warpline::isa::lower
