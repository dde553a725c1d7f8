// The order that the instructions of one block must keep, and the values that pass between them.
#pragma once

#include "isa/lower/edit.h"
#include "isa/lower/passes.h"

namespace warpline::isa::lower {

struct Dependences {
  struct Edge {
    u32 from;
    bool needs_result;  // as opposed to only coming later
    bool is_guard = false;
  };
  struct Node {
    std::vector<Edge> after;
    Indices reads;    // values in the register file, each once
    u32 results = 0;  // words of the register file that it fills
    u32 unused = 0;   // ... of which nothing reads these
  };
  struct Value {
    u32 writer = kNowhere;
    u32 readers = 0;  // the end of the block is one, if the value lives on
  };

  Dependences(const Context& context, const Code& code, const Indices& live_out);

  std::vector<Node> nodes;
  std::vector<Value> values;
};

// Goes to the L1, and perhaps far beyond.
inline bool may_miss(const Instruction& in) {
  return (in.unit == Unit::Memory && in.space != Space::Local) || in.unit == Unit::Texture;
}
inline bool is_slow_load(const Instruction& in) { return may_miss(in) && !in.dst.empty(); }

// Reads memory, and may pass other such reads.
inline bool is_plain_read(const Instruction& in) {
  return in.is_access() && !in.dst.empty() && !in.writes() && !in.fences() && !in.is_ordered;
}

}  // namespace warpline::isa::lower
