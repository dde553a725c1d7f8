// Turns the lanes' addresses into requests, one for each line.
#pragma once

#include "arch/core/segments.h"
#include "arch/core/wave_access.h"
#include "arch/policies/coalescing.h"

namespace warpline::arch {

struct Piece : Request {
  u8 row = 0;
  isa::Space space = isa::Space::Global;
  u32 words = 0;
  u64 lanes = 0;
  ByteMask bytes = 0;
};

class Coalescer {
 public:
  Coalescer(const GpuConfig& config, isa::Unit unit, u32 core);

  void split(const WaveAccess& access, const isa::Launch& launch, std::vector<Piece>& pieces) const;
  // Appends pieces that are `like` this one in all but their place and lanes.
  void coalesce(const LaneAddresses& addresses, const Piece& like, std::vector<Piece>& pieces) const;

 private:
  void split_space(const WaveAccess& access, const isa::Launch& launch, Piece like, std::vector<Piece>& pieces) const;
  void split_texels(const WaveAccess& access, const Piece& like, std::vector<Piece>& pieces) const;

  isa::Unit unit_;
  u32 core_, line_bytes_;
  std::unique_ptr<Coalescing> rule_;
  std::array<SectorMask, 16> widened_{};
};

}  // namespace warpline::arch
