// All that --check looks for, on one device.
#pragma once

#include "sim/device.h"
#include "sim/explain/check/missing_waits.h"
#include "sim/explain/check/races.h"
#include "sim/explain/check/stale_reads.h"
#include "sim/explain/check/undefined_values.h"

namespace warpline::explain {

class Checker : private MemoryWatcher, private arch::Observer {
 public:
  // A workload's buffers start as zeros, but what a program gets from cudaMalloc is undefined.
  Checker(Device& device, bool allocations_are_defined);

  // So far, even in the middle of a launch.
  const Findings& findings();

 private:
  void allocated(DeviceRange range) override;
  void host_filled(DeviceRange range) override { global_.define(range.address, range.bytes); }
  void host_read_early(const std::string& buffer, u64 offset) override;
  Concurrency concurrency() const override { return Concurrency::BeyondCores; }
  void launch_began(const arch::GpuConfig&, const isa::Launch&, const arch::Occupancy&) override;

  const Device& device_;
  bool allocations_are_defined_;
  Findings findings_;
  MemoryShadow global_;
  StaleReads stale_reads_{findings_};
  Races races_{findings_};
  MissingWaits missing_waits_{findings_};
  UndefinedValues undefined_values_{findings_, global_};
};

}  // namespace warpline::explain
