// The way into and out of a cluster's own caches.
#pragma once

#include "arch/interconnect/link.h"

namespace warpline::arch {

// Constants and instructions have a cache that data does not pass through.
class ClientSplitter final : public Module, public MemoryPort {
 public:
  using Module::Module;

  MemoryOutput constants{"constants"}, data{"data"};

  Cycle try_send(Packet& packet) override {
    return (packet.client >= Client::Constant ? constants : data)->try_send(packet);
  }
  // Constants are never stale.
  void invalidate() override { data->invalidate(); }
};

// Where responses leave for the cores.
class ClusterOutputPort final : public Waypoint {
 public:
  explicit ClusterOutputPort(ChipPartition& partition) : Waypoint(partition), links(partition) {}

  ResponseRouter links;

  void pass_back(Packet& packet, Cycle at) override {
    packet.progress.from_cluster_caches = false;
    links.send(packet, at);
  }
};

}  // namespace warpline::arch
