// Turns the lanes' addresses into requests, one for each line.
#pragma once

#include "arch/core/segments.h"
#include "arch/core/wave_access.h"

namespace warpline::arch {

class Coalescer {
 public:
  Coalescer(const GpuConfig& config, isa::Unit unit, u32 core, std::pmr::memory_resource& memory);

  // They last until the next call. Global ones come first, then constant ones, then local ones.
  std::span<Piece> split(const WaveAccess& access, const Job& job);
  // Adds pieces to those of the last split, and returns them all.
  std::span<const Piece> coalesce(const LaneAddresses& addresses, bool is_read);

  // Enough to find the lanes and words of a global piece again: the first of each.
  static u16 note_for(const Piece& piece) { return std::countr_zero(piece.words) << 8 | std::countr_zero(piece.lanes); }
  Piece recover(const WaveAccess& access, u16 note) const;

 private:
  // What the coalescing rule says about accesses of one size.
  struct Rule {
    u8 group_lanes, segment_shift;
  };

  Piece* make_room();
  void split_run(u64 address, bool is_read);
  void split_space(const WaveAccess& access, const Job& job, isa::Space space, u8 row);
  void split_texels(const WaveAccess& access, u8 row);

  std::pmr::vector<Piece> pieces_;
  u32 count_ = 0, core_;
  std::array<Rule, 6> rules_{};  // for 1, 2, 4... bytes
  std::array<SectorMask, 16> widened_{};
  bool widens_ = false;
};

}  // namespace warpline::arch
