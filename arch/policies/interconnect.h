// The topology between the clusters' ports and the L2's slices.
#pragma once

#include "arch/policies/registry.h"

namespace warpline::arch {

// Every trip takes `crossbar.latency`, and its turn at the cluster's port. The topology says what it takes beyond that.
// An instance carries either requests or responses.
class Interconnect {
 public:
  using Context = CrossbarConfig;

  struct Trip {
    bool is_request;  // from the cluster to the slice, and not back
    u32 cluster, slice;
    u32 sectors;  // of data
    Cycle start;  // never before Environment::now
  };

  virtual ~Interconnect() = default;

  // If so, one instance carries the trips of all clusters. If not, each cluster has its own, which can run in parallel.
  virtual bool clusters_share_links() const = 0;
  // A trip must not overtake an earlier one between the same cluster and slice: they may be for the same address.
  virtual Cycle delay(const Trip& trip) = 0;
};

}  // namespace warpline::arch
