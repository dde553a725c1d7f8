#include "sim/explain/check/checker.h"

#include <fmt/format.h>

#include "sim/explain/text.h"

namespace warpline::explain {

Checker::Checker(Device& device, bool allocations_are_defined)
    : device_(device), allocations_are_defined_(allocations_are_defined) {
  device.watch_memory(*this);
  for (arch::Observer* observer :
       std::array<arch::Observer*, 5>{this, &stale_reads_, &races_, &missing_waits_, &undefined_values_})
    device.add_observer(*observer);
}

const Findings& Checker::findings() {
  findings_.drop_causes_of_stale_reads();
  return findings_;
}

void Checker::allocated(DeviceRange range) {
  if (!allocations_are_defined_) global_.undefine(range.address, range.bytes);
}

void Checker::host_read_early(const std::string& buffer, u64 offset) {
  findings_.add_of_host({.kind = Finding::Kind::EarlyHostRead,
                         .summary = fmt::format(
                             "The host used byte {} of '{}' before it had waited for the kernel or copy that wrote it.",
                             offset, one_line(buffer)),
                         .cure = "synchronise first, with the device, the stream or an event"});
}

void Checker::launch_began(const arch::GpuConfig&, const isa::Launch&, const arch::Occupancy&) {
  const std::vector<LaunchResult>& earlier = device_.results();
  findings_.begin_launch(earlier.size());
  // Nothing has seen what a launch without timing wrote.
  if (!earlier.empty() && earlier.back().functional) global_.define_all();
}

}  // namespace warpline::explain
