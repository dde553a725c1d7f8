// The wires from a slice of the L2 to its twin in the other partition, which is on the same island. They have a queue
// of their own there: behind the clusters' requests, theirs could wait for one that waits for them.
#pragma once

#include "arch/memory/delay_line.h"
#include "arch/memory/link.h"

namespace warpline::arch {

class PartitionLink : public Module, public MemoryPort, private Requester {
 public:
  PartitionLink(const sc_core::sc_module_name& name, Island& island, const L2Config& config)
      : Module(name, island),
        latency_(config.partition_latency),
        credits_(config.miss_registers),
        wires_(config.partition_bytes_per_cycle) {}

  MemoryOutput twin{"twin"};
  PartitionLink* opposite = nullptr;  // whose wires carry the answers, among its own requests

  Cycle offer(Packet& packet) override {
    if (credits_ == 0) return kNever;
    --credits_;
    packet.from_peer = true;
    packet.return_through(*this);
    twin->expect_request(packet);
    const Cycle arrival = (packet.operation == Operation::Read ? std::max(now(), wires_.free_at())
                                                               : wires_.carry_request(packet, now())) +
                          latency_;
    if (crossing_.due() == kNever) wake_at(arrival);
    crossing_.push(packet, arrival);
    return kTaken;
  }

 private:
  void tick() override {
    while (crossing_.due() <= now()) {
      Packet& packet = crossing_.pop();
      if (const Cycle retry = twin->offer(packet); retry != kTaken) {
        crossing_.put_back(packet);
        return retry_at(retry);
      }
    }
    wake_at(crossing_.due());
  }

  void complete(Packet& packet, Island& here, Cycle at) override {
    if (credits_++ == 0) here.unblock();
    const Cycle wait =
        packet.operation == Operation::Write ? 0 : opposite->wires_.carry_response(packet, now()) - now();
    packet.respond(here, at + wait + latency_);
  }

  Cycle latency_;
  u32 credits_;
  Wires wires_;
  DelayLine crossing_;
};

}  // namespace warpline::arch
