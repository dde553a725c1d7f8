// How long a memory instruction occupies its unit, and the latency that the unit adds to that of the caches.
#pragma once

#include "arch/core/lsu/ports.h"

namespace warpline::arch {

class UnitTiming {
 public:
  UnitTiming(const GpuConfig& config, isa::Unit unit, Counters& counters, sc_core::sc_port<SharedMemoryPort>& banks);

  Cycle free_at() const { return pipe_.free_at(); }
  // Returns the latency.
  u32 occupy(const MemoryInstruction& instruction, std::span<const CoalescedRequest> requests, Cycle now);

 private:
  u32 occupy_load_store(const MemoryInstruction& instruction, u32 tag_cycles, Cycle now);
  u32 occupy_texture(const MemoryInstruction& instruction, std::span<const CoalescedRequest> requests, Cycle now);
  u32 occupy_constant(const MemoryInstruction& instruction, Cycle now);
  u32 count_tag_cycles(std::span<const CoalescedRequest> requests) const;
  u32 count_data_passes(const MemoryInstruction& instruction) const;
  u32 count_quad_conflicts(const isa::Access& access) const;

  const GpuConfig& config_;
  isa::Unit unit_;
  u32 tag_banks_;
  sc_core::sc_port<SharedMemoryPort>& banks_;
  Throughput::Cost instruction_cost_, word_cost_, texture_cost_;
  Resource pipe_;
};

}  // namespace warpline::arch
