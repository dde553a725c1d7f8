// A cluster's two ports on the crossbar. The slices' ports are their inlets.
#pragma once

#include <deque>

#include "arch/memory/address_map.h"
#include "arch/memory/link.h"
#include "arch/memory/tlb.h"

namespace warpline::arch {

// Answers come from many slices, so they meet the port's bandwidth at the cluster's end.
class ResponsePort final : public Module, private Relay {
 public:
  ResponsePort(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config);

  // The least time that the memory side takes.
  static Cycle quickest_answer(const GpuConfig& config);

  FarEnds links{island()};

 private:
  void relay(Messages messages) override;

  Wires wires_;
};

// Where answers for one cluster leave an island of the memory side.
class Outlet final : public Waypoint {
 public:
  Outlet(Island& island, const GpuConfig& config, ResponsePort& port)
      : Waypoint(island),
        latency_(config.crossbar.latency),
        quickest_answer_(ResponsePort::quickest_answer(config)),
        island_(island),
        port_(island.address_of(port)) {}

  void pass_back(Packet& packet, Cycle at) override { send(Message::carrying(packet, at)); }
  // `answer.at` is when it is ready.
  void send(const Message& answer) {
    island_.send(port_,
                 {std::max(answer.at, island_.now() + quickest_answer_) + latency_, answer.number, answer.label});
  }

 private:
  u32 latency_, quickest_answer_;
  Island& island_;
  Address port_;
};

// Translates each request's address, and sends it to its slice.
class RequestPort final : public Module, private Relay {
 public:
  RequestPort(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, const AddressMap& map,
              u32 cluster, std::span<Part* const> slices, Part* data_share);

 private:
  struct Way {
    Address slice;
    u32 latency;
  };

  void relay(Messages messages) override;

  const AddressMap& map_;
  std::vector<Way> ways_;  // by an address's home slice
  Way to_data_share_{};
  Wires wires_;
  Tlb second_tlb_;
  std::deque<Tlb> first_tlbs_;
  std::vector<Tlb*> tlb_of_core_;  // empty if there are none
};

}  // namespace warpline::arch
