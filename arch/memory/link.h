// The way out of a group of cores, or of a cluster's caches: latency, bandwidth in both directions, and a credit for
// each unanswered request.
#pragma once

#include "arch/base/island.h"

namespace warpline::arch {

// One direction of some wires.
class Wires {
 public:
  explicit Wires(double bytes_per_cycle) : sector_cost_(Throughput::cost_of(kSectorBytes / bytes_per_cycle)) {}

  Cycle free_at() const { return use_.free_at(); }
  // These return when the packet leaves. A request takes at least a sector's time, and an acknowledgement none.
  Cycle carry_request(const Packet& packet, Cycle at) {
    return use_.reserve(at, sector_cost_ * std::max(1U, packet.request_sectors()));
  }
  Cycle carry_response(const Packet& packet, Cycle at) {
    return use_.reserve(at, sector_cost_ * packet.response_sectors());
  }

 private:
  Throughput::Cost sector_cost_;
  Throughput use_;
};

class Link : public Module, public MemoryPort, private Requester {
 public:
  // The modules that receive its packets as messages.
  struct Ends {
    Module* crossbar = nullptr;
    Module* cluster_caches = nullptr;  // if there are any: for constants and instructions
    bool caches_take_data = false;
  };

  Link(const sc_core::sc_module_name& name, Island& island, const CoreLinkConfig& config, const Ends& ends);

  Cycle offer(Packet& packet) override;
  void invalidate() override { has_acquired_ = ends_.caches_take_data; }

 private:
  void complete(Packet& packet, Island& here, Cycle at) override;
  void receive(const Message& message) override;
  void expect(const Message& message) override;

  bool goes_to_caches(const Packet& packet) const {
    return ends_.caches_take_data || (packet.client >= Client::Constant && ends_.cluster_caches);
  }

  Ends ends_;
  Cycle latency_;
  u32 credits_;
  bool has_acquired_ = false;
  Wires requests_;
  Wires from_crossbar_, from_caches_;  // used by the islands at the far ends
};

}  // namespace warpline::arch
