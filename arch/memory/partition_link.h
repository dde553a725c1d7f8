// The wires from a slice of the L2 to its twin in the other partition, which is on the same island. They have a queue
// of their own there: behind the clusters' requests, theirs could wait for one that waits for them.
#pragma once

#include "arch/memory/delay_line.h"
#include "arch/memory/link.h"

namespace warpline::arch {

class PartitionLink : public Module, public MemoryPort, private Waypoint {
 public:
  PartitionLink(const sc_core::sc_module_name& name, Island& island, const L2Config& config)
      : Module(name, island),
        Waypoint(island),
        latency_(config.partition_latency),
        credits_(config.miss_registers),
        wires_(config.partition_bytes_per_cycle) {}

  MemoryOutput twin{"twin"};
  PartitionLink* opposite = nullptr;  // whose wires carry the answers, among its own requests

  Cycle offer(Packet& packet) override {
    if (credits_ == 0) return kNever;
    --credits_;
    packet.progress.from_peer = true;
    add_to_route(packet);
    if (!crossing_.behind_front(kAhead - 1)) twin->expect_request(Message::carrying(packet, now()));
    const Cycle arrival =
        (packet.operation == Operation::Read ? std::max(now(), wires_.free_at())
                                             : wires_.carry_request(packet.request_sectors(), now())) +
        latency_;
    if (crossing_.due() == kNever) wake_at(arrival);
    crossing_.push(packet, arrival);
    return kTaken;
  }

 private:
  // How far down the queue the twin is told what comes.
  static constexpr u32 kAhead = 3;

  void expect_tick() override {
    crossing_.expect_pops();
    for (u32 place = 0; place < kAhead; ++place) expect_turn(place);
  }
  void expect_turn(u32 place) {
    if (Packet* later = crossing_.behind_front(place)) twin->expect_request(Message::carrying(*later, now()));
  }
  void tick() override {
    for (; crossing_.due() <= now(); crossing_.pop()) {
      if (const Cycle retry = twin->offer(crossing_.front()); retry != kTaken) return retry_at(retry);
      expect_turn(kAhead);
    }
    wake_at(crossing_.due());
  }

  void pass_back(Packet& packet, Cycle at) override {
    if (credits_++ == 0) island().unblock();
    const Cycle wait = packet.operation == Operation::Write
                           ? 0
                           : opposite->wires_.carry_response(packet.response_sectors(), now()) - now();
    respond(packet, at + wait + latency_);
  }

  Cycle latency_;
  u32 credits_;
  Wires wires_;
  DelayLine crossing_{quarters()};
};

}  // namespace warpline::arch
