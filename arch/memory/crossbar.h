// A cluster's two ports on the crossbar. The slices' ports are their inlets.
#pragma once

#include <deque>

#include "arch/memory/address_map.h"
#include "arch/memory/link.h"
#include "arch/memory/tlb.h"

namespace warpline::arch {

// Answers come from many slices, so they meet the port's bandwidth at the cluster's end.
class ResponsePort : public Module, public Requester {
 public:
  ResponsePort(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config)
      : Module(name, island),
        latency_(config.crossbar.latency),
        quickest_answer_(quickest_answer(config)),
        wires_(config.crossbar.response_bytes_per_cycle) {}

  // The least time that the memory side takes.
  static Cycle quickest_answer(const GpuConfig& config);

  void complete(Packet& packet, Island& here, Cycle at) override {
    here.send({.at = std::max(at, here.now() + quickest_answer_) + latency_, .to = this, .packet = &packet});
  }

 private:
  void receive(const Message& message) override {
    message.packet->respond(island(), wires_.carry_response(*message.packet, now()));
  }

  Cycle latency_, quickest_answer_;
  alignas(64) Wires wires_;  // the members above are read by the memory side's threads
};

// Translates each request's address, and sends it to its slice.
class RequestPort : public Module {
 public:
  RequestPort(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config, const AddressMap& map,
              u32 cluster, ResponsePort& way_back);

  std::vector<Module*> slices;
  Module* data_share = nullptr;

 private:
  void receive(const Message& message) override;

  const AddressMap& map_;
  ResponsePort& way_back_;
  u32 cluster_, partition_;
  Cycle latency_;
  std::vector<u32> distances_;  // the cycles that each slice adds
  Wires wires_;
  Tlb second_tlb_;
  std::deque<Tlb> first_tlbs_;
  std::vector<Tlb*> tlb_of_core_;  // empty if there are none
};

}  // namespace warpline::arch
