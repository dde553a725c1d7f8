// The global data share: a small memory that all cores reach through the interconnect, with no cache in between.
#pragma once

#include "arch/memory/storage.h"
#include "arch/protocol/module.h"

namespace warpline::arch {

class DataShare final : public Module, public MemoryPort {
 public:
  DataShare(const sc_core::sc_module_name& name, ChipPartition& partition, const DataShareConfig& config,
            isa::GlobalMemory& storage)
      : Module(name, partition),
        storage_(storage),
        latency_(config.latency),
        lane_cost_(Throughput::cost_of(1 / config.lanes)) {}

  Cycle try_send(Packet& packet) override {
    partition().count_for(packet.launch);
    perform_on_memory(packet, storage_);
    ++counters()[Counter::DataShareRequests];
    respond(packet, banks_.reserve(now(), lane_cost_ * packet.lane_count) + latency_);
    return kAccepted;
  }

 private:
  isa::GlobalMemory& storage_;
  Cycle latency_;
  Throughput::Cost lane_cost_;
  Resource banks_{counters()[Busy::DataShare]};
};

}  // namespace warpline::arch
