// A two-dimensional mesh, about square, with a router for each cluster and each DRAM channel. The clusters are spread
// evenly among the channels. A packet goes along its row and then along its column, and waits for each link in turn.
// Requests and responses have a mesh each, and routers have room for all that waits.
#include <cmath>

#include "arch/engine/throughput.h"
#include "arch/policies/interconnect.h"

namespace warpline::arch {
namespace {

class Mesh : public Interconnect {
 public:
  static inline const PolicySetting<u32> kHopLatency{"mesh.hop_latency",     2, 0, 10'000, "cycles",
                                                     "that each router adds"};
  static inline const PolicySetting<double> kLinkBytes{
      "mesh.link_bytes_per_cycle",
      64,
      1,
      65536,
      "bytes",
      "between two neighbours, each way; a packet has 8 besides its data"};
  static inline const PolicyCounter kHops{"mesh.hops", "hops", "links crossed by requests and responses"};

  Mesh(const Context&, const Environment& environment)
      : environment_(environment),
        hop_time_(environment[kHopLatency] * Throughput::kOneCycle),
        bytes_per_cycle_(environment[kLinkBytes]) {
    const GpuConfig& gpu = environment.gpu();
    const u32 routers = gpu.clusters + gpu.dram.channels;
    width_ = static_cast<u32>(std::ceil(std::sqrt(routers)));
    links_.resize(size_t{4} * width_ * width_);
    for (u32 router = 0; router < routers; ++router) {
      if (router_of_cluster_.size() * routers + routers / 2 < size_t{router + 1} * gpu.clusters) {
        router_of_cluster_.push_back(router);
      } else {
        router_of_slice_.insert(router_of_slice_.end(), gpu.l2.slices / gpu.dram.channels, router);
      }
    }
  }

  bool clusters_share_links() const override { return true; }

  Cycle delay(const Trip& trip) override {
    constexpr u32 kHeaderBytes = 8;
    u32 at = router_of_cluster_[trip.cluster], to = router_of_slice_[trip.slice];
    if (!trip.is_request) std::swap(at, to);
    const Time cost =
        std::max<Time>(1, Throughput::cost_of((kHeaderBytes + trip.sectors * kSectorBytes) / bytes_per_cycle_));
    Time time = trip.start * Throughput::kOneCycle;
    while (at != to) {
      const bool along_row = at % width_ != to % width_;
      const bool forwards = along_row ? at % width_ < to % width_ : at < to;
      time = book(links_[4 * at + 2 * along_row + forwards], time, cost) + hop_time_;
      const u32 step = along_row ? 1 : width_;
      at = forwards ? at + step : at - step;
      environment_.count(kHops);
    }
    return Throughput::whole_cycles(time) - trip.start;
  }

 private:
  using Time = Throughput::Cost;
  // When a link is taken: from the start of each span to its end. A packet that sets out later but from nearer may get
  // there first, so the next free moment would not be enough to know.
  using Bookings = std::map<Time, Time>;

  // Takes the link's first free moments from `earliest` on, and returns the end of the last.
  Time book(Bookings& link, Time earliest, Time cost) const {
    while (!link.empty() && link.begin()->second < environment_.now() * Throughput::kOneCycle) link.erase(link.begin());
    auto next = link.upper_bound(earliest);
    const bool is_taken = next != link.begin() && std::prev(next)->second >= earliest;
    Time& end = is_taken ? std::prev(next)->second : link.emplace_hint(next, earliest, earliest)->second;
    for (; next != link.end() && next->first < end + cost; next = link.erase(next)) {
      cost -= next->first - end;
      end = next->second;
    }
    return end += cost;
  }

  Environment environment_;
  Time hop_time_;
  double bytes_per_cycle_;
  u32 width_;
  std::vector<u32> router_of_cluster_, router_of_slice_;
  std::vector<Bookings> links_;  // four from each router
};

const Registration<Interconnect, Mesh> kMesh("mesh");

}  // namespace
}  // namespace warpline::arch
