#include "arch/policies/coalescing.h"

#include <algorithm>

namespace warpline::arch {
namespace {

// Maxwell and later: the whole wave, and only the sectors touched.
class BySector : public Coalescing {
 public:
  explicit BySector(const Context&) {}
};

// AMD and Intel: the whole wave, and whole lines.
class ByLine : public Coalescing {
 public:
  explicit ByLine(const Context& context) : line_bytes_(context.line_bytes) {}
  SectorMask widen(SectorMask touched) const override { return round_sectors(touched, line_bytes_); }

 private:
  u32 line_bytes_;
};

// Fermi and Kepler: as many lanes at a time as ask for 128 bytes.
class BySplitWarp : public Coalescing {
 public:
  explicit BySplitWarp(const Context&) {}
  u32 group_lanes(u32 bytes) const override { return 128 / std::max(bytes, 4U); }
};

// GT200: half a warp and one segment at a time, halved while one half is unused.
class ByHalfWarp : public Coalescing {
 public:
  explicit ByHalfWarp(const Context&) {}
  u32 group_lanes(u32) const override { return 16; }
  u32 segment_bytes(u32 bytes) const override { return std::min(32 * bytes, 128U); }
  SectorMask widen(SectorMask touched) const override {
    if (std::has_single_bit(touched)) return touched;
    return (touched & 0b0011) && (touched & 0b1100) ? 0b1111 : round_sectors(touched, 64);
  }
};

}  // namespace

Registry<Coalescing>::Table Coalescing::built_in() {
  using Policies = Registry<Coalescing>;
  return {{"sector", Policies::factory<BySector>()},
          {"line", Policies::factory<ByLine>()},
          {"split_warp", Policies::factory<BySplitWarp>()},
          {"half_warp", Policies::factory<ByHalfWarp>()}};
}

}  // namespace warpline::arch
