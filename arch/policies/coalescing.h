// Which lanes of a wave may share a memory request, and how much that request asks for.
#pragma once

#include "arch/observer.h"
#include "arch/policies/registry.h"

namespace warpline::arch {

class Coalescing {
 public:
  struct Context {
    u32 line_bytes;
  };

  virtual ~Coalescing() = default;

  // Lanes are coalesced in aligned groups of this many, when each accesses `bytes`.
  virtual u32 group_lanes(u32 /*bytes*/) const { return 64; }
  // The most that one request covers, aligned; never more than a line is used.
  virtual u32 segment_bytes(u32 /*bytes*/) const { return kMaxLineBytes; }
  // What a load fetches if it needs these sectors of one line.
  virtual SectorMask widen(SectorMask touched) const { return touched; }
};

}  // namespace warpline::arch
