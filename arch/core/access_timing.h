// How long a memory instruction occupies its unit, and the latency that the unit adds to that of the caches.
#pragma once

#include "arch/core/coalescer.h"
#include "arch/core/shared_memory.h"

namespace warpline::arch {

// What the pieces of an access add up to.
struct Census {
  u32 pieces, sectors, words;
  u32 tag_cycles;    // the most that are looked up in one bank of the tags
  u32 deepest_word;  // the most that want the same word of their lines
};

class AccessTiming {
 public:
  AccessTiming(const GpuConfig& config, isa::Unit unit, SharedMemory& shared);

  Cycle free_at() const { return pipe_.free_at(); }
  Census take_census(std::span<const Piece> pieces) const;
  // Returns the latency.
  u32 occupy(const WaveAccess& access, const Census& census, Cycle now);

 private:
  u32 occupy_load_store(const WaveAccess& access, const Census& census, Cycle now);
  u32 occupy_texture(const WaveAccess& access, const Census& census, Cycle now);
  u32 occupy_constant(const WaveAccess& access, const Census& census, Cycle now);
  u32 count_data_passes(const WaveAccess& access, const Census& census) const;
  u32 count_quad_conflicts(const isa::Access& part) const;

  const GpuConfig& config_;
  isa::Unit unit_;
  u32 tag_banks_;
  bool banks_are_words_;
  SharedMemory& shared_;
  Throughput::Cost instruction_cost_, word_cost_, texture_cost_;
  Throughput pipe_;
};

}  // namespace warpline::arch
