// How many passes through banked memory one warp's access takes.
#pragma once

#include "arch/config.h"
#include "arch/policies/registry.h"

namespace warpline::arch {

struct BankAccess {
  const std::array<u64, kWarpLanes>& address;
  LaneMask lanes;
  u32 bytes;
  bool is_load;
  bool is_atomic;  // lanes with the same address take turns
};

struct Passes {
  u32 needed = 0;
  u32 ideal = 0;  // without conflicts
};

class BankRule {
 public:
  using Context = SharedMemoryConfig;

  virtual ~BankRule() = default;
  virtual Passes passes(const BankAccess& access) const = 0;
};

}  // namespace warpline::arch
