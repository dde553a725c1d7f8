// A crossbar: every cluster has wires of its own to every slice, so trips differ only in their length.
#include "arch/policies/interconnect.h"

namespace warpline::arch {
namespace {

class Crossbar : public Interconnect {
 public:
  Crossbar(const Context& crossbar, const Environment& environment) {
    const GpuConfig& gpu = environment.gpu();
    const u32 count = gpu.l2.slices / gpu.l2.partitions;
    for (u32 slice = 0; slice < gpu.l2.slices; ++slice) {
      // Each cluster is nearest to other slices.
      const u32 rank = (slice + environment.instance() * count / gpu.clusters) % count;
      distances_.push_back(rank * crossbar.latency_spread / std::max(1U, count - 1));
    }
  }

  bool clusters_share_links() const override { return false; }
  // The request pays for both ways.
  Cycle delay(const Trip& trip) override { return trip.is_request ? distances_[trip.slice] : 0; }

 private:
  std::vector<u32> distances_;
};

const Registration<Interconnect, Crossbar> kCrossbar("crossbar");

}  // namespace
}  // namespace warpline::arch
