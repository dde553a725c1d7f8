// The ports of the interconnect: a cluster's two, and the one by which responses leave a slice. What lies between them
// is an Interconnect policy.
#pragma once

#include <deque>
#include <map>

#include "arch/interconnect/link.h"
#include "arch/interconnect/tlb.h"
#include "arch/memory/address_map.h"
#include "arch/policies/interconnect.h"

namespace warpline::arch {

// In place of a slice's number. The data share and the bus are no further from one cluster than from another.
constexpr u32 kCentralNode = ~0U;

// Translates each request's address, and sends it to its slice. The message's tag is the cluster.
class RequestPort final : public Module {
 public:
  RequestPort(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config,
              const AddressMap& map, u32 cluster, Interconnect& topology, std::span<Component* const> slices,
              Component* data_share, Component& host_bus);

 private:
  struct Destination {
    Endpoint queue;
    u32 node;
  };

  void receive(const Message& message) override;

  const AddressMap& map_;
  Interconnect& topology_;
  u32 cluster_, latency_;
  std::vector<Destination> destinations_;  // by an address's home slice
  Destination data_share_{}, host_bus_;
  Wires wires_;
  Tlb second_tlb_;
  std::deque<Tlb> first_tlbs_;
  std::vector<Tlb*> tlb_of_core_;  // empty if there are none
};

// Responses come from many slices, so they meet the port's bandwidth at the cluster's end.
class ResponsePort final : public Module {
 public:
  ResponsePort(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config, u32 cluster,
               Interconnect& topology);

  ResponseRouter links{partition()};

 private:
  void receive(const Message& message) override;
  void tick() override;
  void deliver(Packet& packet) {
    const bool is_shared = packet.progress.may_share_response && multicasts_;
    links.send(packet, wires_.carry_response(is_shared ? 0 : packet.response_sectors(), now()));
  }

  Interconnect& topology_;
  u32 cluster_;
  Wires wires_;
  bool multicasts_;
  std::multimap<Cycle, Packet*> under_way_;
};

// Where responses leave a slice, or the data share. The message's tag is that node.
class OutputPort final : public Waypoint {
 public:
  // `cluster_of_core` must outlive it.
  OutputPort(ChipPartition& partition, const GpuConfig& config, u32 node, std::span<ResponsePort* const> clusters,
             std::span<const u8> cluster_of_core);

  // The least time that the memory side takes.
  static Cycle quickest_response(const GpuConfig& config);

  void pass_back(Packet& packet, Cycle at) override;

 private:
  ChipPartition& partition_;
  u32 node_, latency_, quickest_response_;
  std::span<const u8> cluster_of_core_;
  std::pmr::vector<Endpoint> clusters_;
};

}  // namespace warpline::arch
