// Before an L2 slice, on a GPU whose back ends go around the L2. What they write does not reach the slice's lines. A
// slice has no bytes of its own, so the old ones are kept here for as long as it holds their sectors.
#pragma once

#include <unordered_map>

#include "arch/cache/cache.h"

namespace warpline::arch::graphics {

class AroundL2 final : public Module, public MemoryPort {
 public:
  AroundL2(const sc_core::sc_module_name& name, ChipPartition& partition, Cache& slice, isa::GlobalMemory& memory,
           u32 line_bytes)
      : Module(name, partition), slice_(slice), memory_(memory), line_bytes_(line_bytes) {}

  MemoryOutput lower{"lower"};

  Cycle try_send(Packet& packet) override;

 private:
  struct OldBytes {
    SectorMask sectors = 0;
    SegmentData data;
  };

  Cycle go_around(Packet& packet, SectorMask held);

  Cache& slice_;
  isa::GlobalMemory& memory_;
  u32 line_bytes_;
  std::unordered_map<u32, OldBytes> old_;  // by segment
};

}  // namespace warpline::arch::graphics
