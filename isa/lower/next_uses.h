// How far it is from the start of each block to the next use of each variable.
#pragma once

#include "isa/lower/liveness.h"

namespace warpline::isa::lower {

// Distances count instructions along the shortest path. Leaving a loop counts as very many.
class NextUses {
 public:
  static constexpr u32 kBeyondLoop = 1 << 21;

  NextUses(const Function& function, const Shape& shape, const Liveness& liveness);

  // kNowhere if the variable is not live there.
  u32 from_start(u32 block, u32 variable) const;
  u32 from_end(u32 block, u32 variable) const;

 private:
  const Shape& shape_;
  const Liveness& liveness_;
  std::vector<Indices> distances_;  // in the order of Liveness::in
};

}  // namespace warpline::isa::lower
