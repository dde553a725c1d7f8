// The way out of a group of cores, or of a cluster's caches: latency, bandwidth in both directions, and a credit for
// each request that awaits its response. The credits bound every queue from here to the L2.
#pragma once

#include "arch/protocol/module.h"

namespace warpline::arch {

class Link final : public Module, public MemoryPort {
 public:
  // The modules that receive its packets as messages.
  struct Ends {
    Component* request_port = nullptr;
    Component* cluster_caches = nullptr;  // if there are any: for constants and instructions
    bool caches_take_data = false;
  };

  Link(const sc_core::sc_module_name& name, ChipPartition& partition, const CoreLinkConfig& config, const Ends& ends);

  const CoreLinkConfig config;

  Cycle try_send(Packet& packet) override;
  void invalidate() override { has_acquired_ = caches_take_data_; }

 private:
  void receive(const Message& message) override;
  void host_prefetch_message(const Message& message) override;

  bool goes_to_caches(const Packet& packet) const {
    return caches_take_data_ || (packet.client >= Client::Constant && cluster_caches_.channel);
  }

  Endpoint request_port_, cluster_caches_;
  u32 credits_;
  bool caches_take_data_, has_acquired_ = false;
  Wires requests_;
};

// The far ends of a cluster's links, where each response sets out for the link that its request came by.
class ResponseRouter {
 public:
  explicit ResponseRouter(ChipPartition& partition) : partition_(partition) {}

  // For the cores from `first` on.
  void add(Link& link, u32 first, u32 cores);
  void add_for_cluster_caches(Link& link) { of_cluster_caches_ = add(link); }

  void send(Packet& packet, Cycle at);

  // The TMA takes responses faster than an L1 can be filled.
  Throughput::Cost bulk_sector_cost = 0;

 private:
  struct End {
    Wires wires;
    Cycle latency;
    Endpoint link;
  };

  u16 add(Link& link);

  ChipPartition& partition_;
  std::vector<End> ends_;
  std::vector<u16> of_core_;
  u16 of_cluster_caches_ = 0;
};

}  // namespace warpline::arch
