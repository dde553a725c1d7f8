// The bus to the host, by which kernels reach pinned memory. The L2 keeps none of it, since the host may change it.
#pragma once

#include <cmath>

#include "arch/memory/storage.h"
#include "arch/protocol/module.h"

namespace warpline::arch {

class HostBus final : public Module, public MemoryPort {
 public:
  HostBus(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config,
          isa::GlobalMemory& storage)
      : Module(name, partition),
        storage_(storage),
        latency_(std::llround(config.host.bus_latency_ns * config.clock_mhz / 1000)),
        sector_cost_(
            Throughput::cost_of(kSectorBytes * config.clock_mhz / 1000 / config.host.bus_gigabytes_per_second)) {}

  // Each direction has wires of its own. An atomic needs an answer, so it is counted with the reads.
  Cycle try_send(Packet& packet) override {
    partition().count_for(packet.launch);
    perform_on_memory(packet, storage_);
    const u32 sectors = std::popcount(packet.sectors);
    counters()[Counter::HostBytes] += u64{kSectorBytes} * sectors;
    Resource& wires = packet.operation == Operation::Write ? to_host_ : from_host_;
    respond(packet, wires.reserve(now(), sector_cost_ * sectors) + latency_);
    return kAccepted;
  }

 private:
  isa::GlobalMemory& storage_;
  Cycle latency_;
  Throughput::Cost sector_cost_;
  Resource to_host_{counters()[Busy::HostBus]}, from_host_{counters()[Busy::HostBus]};
};

}  // namespace warpline::arch
