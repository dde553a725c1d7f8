// The switch between the cores of thread block clusters. The bandwidth is that of each core's ClusterPort.
#pragma once

#include "arch/protocol/module.h"
#include "arch/protocol/peer_message.h"

namespace warpline::arch {

class CoreNetwork final : public Module {
 public:
  CoreNetwork(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config)
      : Module(name, partition), latency_(switch_latency(config)) {}

  // In order of the cores' numbers.
  void add_port(Component& port) { ports_.push_back(partition().endpoint_of(port)); }

 private:
  void receive(const Message& message) override {
    partition().send(ports_[PeerMessage::in(message.tag).core], now() + latency_, message.payload, message.tag);
  }

  Cycle latency_;
  std::vector<Endpoint> ports_;
};

}  // namespace warpline::arch
