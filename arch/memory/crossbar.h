// A cluster's port on the crossbar. The slices' ports are their inlets.
#pragma once

#include "arch/memory/address_map.h"
#include "arch/memory/link.h"

namespace warpline::arch {

class CrossbarPort : public Link {
 public:
  CrossbarPort(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, const AddressMap& map,
               u32 cluster)
      : Link(name, island, config.crossbar), map_(map), cluster_(cluster), partition_(cluster % config.l2.partitions) {}

  std::vector<Module*> slices;
  Module* data_share = nullptr;

 private:
  Module& route(Packet& packet) override;
  void complete(Packet& packet, Island& here, Cycle at) override { send_back(packet, here, at); }
  void receive(const Message& message) override;

  const AddressMap& map_;
  u32 cluster_, partition_;
};

// Lets a read ride on an earlier one for the same sectors that is still on its way.
class ReadMerger : public Module, public MemoryPort {
 public:
  ReadMerger(const sc_core::sc_module_name& name, Island& island, const CrossbarConfig& config)
      : Module(name, island), limit_(config.merge_limit), open_cycles_(config.merge_cycles) {}

  MemoryOutput lower{"lower"};

  Cycle offer(Packet& packet) override;

 private:
  static constexpr u32 kTableBits = 12;

  struct Group final : Requester {
    void complete(Packet& packet, Island& here, Cycle at) override;
    void expect_answer(const Packet&, u32, Warming) override { __builtin_prefetch(&followers); }

    ReadMerger* merger = nullptr;
    u64 key = 0;  // the address and the sectors; 0 once answered
    Cycle sent = 0;
    ByteMask needed = 0;
    u32 size = 0;
    Chain<Packet> followers;
  };

  static u32 hash(u64 key) { return key * 0x9E3779B97F4A7C15 >> (64 - kTableBits); }

  u32 limit_, open_cycles_;
  Pool<Group> groups_{arena()};
  std::vector<Group*> newest_;
  std::vector<Cycle> written_;  // by a hash of the address: a read must not join one that left before a write
};

}  // namespace warpline::arch
