// The global data share: a small memory that all cores reach through the crossbar, with no cache in between.
#pragma once

#include "arch/memory/link.h"
#include "arch/memory/storage.h"

namespace warpline::arch {

class DataShare : public Module {
 public:
  DataShare(const sc_core::sc_module_name& name, Island& island, const DataShareConfig& config,
            isa::GlobalMemory& storage, std::vector<Waypoint*> outlets)
      : Module(name, island),
        outlets_(std::move(outlets)),
        storage_(storage),
        latency_(config.latency),
        lane_cost_(Throughput::cost_of(1 / config.lanes)) {}

 private:
  void receive(const Message& message) override {
    Packet& packet = *message.packet();
    perform(packet, storage_);
    ++counters()[Counter::DataShareRequests];
    outlets_[message.label.cluster()]->add_to_route(packet);
    respond(packet, banks_.reserve(now(), lane_cost_ * std::popcount(packet.lanes)) + latency_);
  }

  std::vector<Waypoint*> outlets_;  // by cluster
  isa::GlobalMemory& storage_;
  Cycle latency_;
  Throughput::Cost lane_cost_;
  Throughput banks_;
};

}  // namespace warpline::arch
