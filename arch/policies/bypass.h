// Which requests an L1 passes on without caching them.
#pragma once

#include "arch/policies/registry.h"

namespace warpline::arch {

class Bypass {
 public:
  using Context = L1Config;

  virtual ~Bypass() = default;

  // Asked of each global or texture read that the L1 could serve, and of each global write that could take a line.
  // Never of a coherent request, which always bypasses, nor of a local one, whose only copy may be in the L1. A request
  // that the L1 then holds up is asked about again, so learn from L1Listener's events and not from these calls.
  virtual bool bypasses(const Request& request, bool line_is_present) = 0;
};

}  // namespace warpline::arch
