// The parts of a GPU that can limit a kernel: how busy each was, which lines used it, and how to have twice as much.
#pragma once

#include "sim/explain/profile/profile.h"

namespace warpline::explain {

struct Resource {
  enum class Kind : u8 { Unit, Latency, Capacity };

  std::string name;  // "the transcendental pipe"
  Kind kind = Kind::Unit;
  // Of a unit: the share of the time for which its busiest instance was occupied. Of a latency: the share of the
  // warps' time that was spent waiting for it. Of a capacity: the share of the misses that twice as much would save.
  double share = 0;
  // The settings to multiply by 2, and those to divide by it.
  std::vector<std::string> doubled, halved;
  std::function<u64(const LineProfile&)> use_by;
  // Of a unit that warps queue for: the shares of their time spent so, and waiting for the worst latency otherwise.
  struct Waiting {
    double queued, for_latency;
  };
  std::optional<Waiting> waiting;
};

// Those that the kernel used, the busiest first.
std::vector<Resource> resources_of(const KernelProfile& kernel, const arch::GpuConfig& config);
// The one that is most worth doubling. `resources` is not empty.
const Resource& limiter_among(const std::vector<Resource>& resources);

// As --set takes them. A setting goes no further than its range allows.
std::vector<std::string> settings_to_double(const Resource& resource, const arch::GpuConfig& config);

}  // namespace warpline::explain
