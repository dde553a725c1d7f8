// Which functions a call through a pointer can reach: any whose address is known and whose layout matches.
#pragma once

#include "isa/ptx/body.h"

namespace warpline::isa {

Layout layout_of(const Signature& signature);

// The functions whose addresses are the initial values of variables, as in a table of virtual functions.
class FunctionTables {
 public:
  explicit FunctionTables(const Module& module);

  // Adds to the kernel those that the indirect calls read so far can reach.
  void require_reachable(Linkage& linkage);

 private:
  std::map<Layout, std::vector<u32>> unused_;
};

void resolve_indirect_calls(Kernel& kernel, Linkage& linkage);

}  // namespace warpline::isa
