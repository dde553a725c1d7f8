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
  Cycle carry_request(u32 sectors, Cycle at) { return use_.reserve(at, sector_cost_ * std::max(1U, sectors)); }
  Cycle carry_response(u32 sectors, Cycle at) { return use_.reserve(at, sector_cost_ * sectors); }

 private:
  Throughput::Cost sector_cost_;
  Throughput use_;
};

class Link final : public Module, public MemoryPort {
 public:
  // The modules that receive its packets as messages.
  struct Ends {
    Part* crossbar = nullptr;
    Part* cluster_caches = nullptr;  // if there are any: for constants and instructions
    bool caches_take_data = false;
  };

  Link(const sc_core::sc_module_name& name, Island& island, const CoreLinkConfig& config, const Ends& ends);

  const CoreLinkConfig config;
  const bool carries_tickets;  // only if data goes straight from the cores to the crossbar

  Cycle offer(Packet& packet) override;
  // What `offer` would say to any packet now.
  Cycle refusal() const;
  // `offer`, when there is no refusal.
  void send(Ticket ticket, Label label);
  void invalidate() override { has_acquired_ = caches_take_data_; }

 private:
  void receive(const Message& message) override;
  void expect(const Message& message) override;

  bool goes_to_caches(const Packet& packet) const {
    return caches_take_data_ || (packet.client >= Client::Constant && cluster_caches_.chute);
  }

  Address crossbar_, cluster_caches_;
  u32 credits_;
  bool caches_take_data_, has_acquired_ = false;
  Wires requests_;
};

// The far ends of a cluster's links, where answers set out for the cores.
class FarEnds {
 public:
  explicit FarEnds(Island& island) : island_(island) {}

  // For the cores from `first` on.
  void add(Link& link, u32 first, u32 cores);
  void add_for_cluster_caches(Link& link);

  void send(const Message& answer) {
    End& end = ends_[answer.label.from_cluster_caches() ? of_cluster_caches_ : of_core_[answer.label.core()]];
    const Cycle departure = end.wires.carry_response(answer.label.response_sectors(), answer.at);
    island_.send(end.link, {departure + end.latency, answer.number, answer.label});
  }

 private:
  struct End {
    Wires wires;
    Cycle latency;
    Address link;
  };

  u16 add(Link& link);

  Island& island_;
  std::vector<End> ends_;
  std::vector<u16> of_core_;
  u16 of_cluster_caches_ = 0;
};

// Where answers leave a cluster's caches.
class ClusterOutlet final : public Waypoint {
 public:
  explicit ClusterOutlet(Island& island) : Waypoint(island), links(island) {}

  FarEnds links;

  void pass_back(Packet& packet, Cycle at) override {
    packet.progress.from_cluster_caches = false;
    links.send(Message::carrying(packet, at));
  }
};

}  // namespace warpline::arch
