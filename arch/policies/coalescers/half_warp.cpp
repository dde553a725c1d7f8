// GT200: half a warp and one segment at a time, halved while one half is unused.
#include "arch/policies/coalescing.h"

namespace warpline::arch {
namespace {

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

const Registration<Coalescing, ByHalfWarp> kByHalfWarp("half_warp");

}  // namespace
}  // namespace warpline::arch
