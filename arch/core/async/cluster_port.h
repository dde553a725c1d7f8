// A core's end of the network between the blocks of a cluster. It carries their barrier, their accesses to each other's
// shared memory and the bytes of their bulk copies. Requests and responses leave through the same wires.
#pragma once

#include "arch/core/async/ports.h"
#include "arch/protocol/peer_message.h"
#include "isa/exec/cluster.h"

namespace warpline::arch {

class ClusterPort final : public Module, public PeersPort, private isa::ClusterNetwork {
 public:
  ClusterPort(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config,
              Component& network)
      : Module(name, partition), config_(config), network_(partition.endpoint_of(network)) {}

  sc_core::sc_port<BlocksPort> blocks{"blocks"};
  sc_core::sc_port<OrderingPort> ordering{"ordering"};
  sc_core::sc_port<SharedMemoryPort> shared_memory{"shared_memory"};
  sc_core::sc_port<MbarrierPort> mbarriers{"mbarriers"};
  sc_core::sc_port<TmaPort> tma{"tma"};

  void join(ResidentBlock& block) override;
  void depart(ResidentBlock& block) override { tell_all(block, PeerMessage::Kind::Departure); }
  Cycle send(MemoryInstruction& instruction) override;
  void send(BulkPiece& piece, u32 rank) override;
  void acknowledge(BulkPiece& piece) override;

 private:
  void announce(const isa::Block& from, u32 arrivals) override;
  void receive(const Message& message) override;

  void tell_all(const ResidentBlock& from, PeerMessage::Kind kind);
  void hear(PeerMessage news, u64 address);
  void serve(MemoryInstruction& instruction, u32 rank);
  Cycle occupy_wires(Cycle earliest, u32 headers, u32 sectors);
  void send_to_switch(PeerMessage message, u64 payload, Cycle arrival);

  const GpuConfig& config_;
  Endpoint network_;
  Resource wires_{counters()[Busy::ClusterPort]};
  std::vector<ResidentBlock*> members_;
};

}  // namespace warpline::arch
