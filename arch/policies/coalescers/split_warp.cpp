// Fermi and Kepler: as many lanes at a time as ask for 128 bytes.
#include "arch/policies/coalescing.h"

namespace warpline::arch {
namespace {

class BySplitWarp : public Coalescing {
 public:
  explicit BySplitWarp(const Context&) {}
  u32 group_lanes(u32 bytes) const override { return 128 / std::max(bytes, 4U); }
};

const Registration<Coalescing, BySplitWarp> kBySplitWarp("split_warp");

}  // namespace
}  // namespace warpline::arch
