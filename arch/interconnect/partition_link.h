// The way from a slice of the L2 to its counterpart in the other partition. It has a queue of its own there: behind the
// clusters' requests, its requests could wait for one that waits for them.
#pragma once

#include "arch/protocol/delay_line.h"
#include "arch/protocol/module.h"

namespace warpline::arch {

class PartitionLink final : public Module, public MemoryPort, private Waypoint {
 public:
  // Its responses share the wires `back` with the requests of the link that leads the other way.
  PartitionLink(const sc_core::sc_module_name& name, ChipPartition& partition, const L2Config& config, Wires& there,
                Wires& back)
      : Module(name, partition),
        Waypoint(partition),
        latency_(config.partition_latency),
        credits_(config.partition_credits),
        there_(there),
        back_(back) {}

  MemoryOutput home{"home"};

  Cycle try_send(Packet& packet) override {
    if (credits_ == 0) return kNever;
    --credits_;
    packet.progress.from_remote = true;
    add_to_route(packet);
    if (!crossing_.behind_front(kAhead - 1)) home->host_prefetch_request(packet.segment, packet.sectors);
    // A read's address has wires of its own, but keeps its place behind the writes.
    const Cycle departure =
        packet.operation == Operation::Read ? std::max(now(), there_.free_at()) : there_.carry_request(packet, now());
    if (crossing_.due() == kNever) wake_at(departure + latency_);
    crossing_.push(packet, departure + latency_);
    return kAccepted;
  }

 private:
  static constexpr u32 kAhead = 3;

  void tick() override {
    for (; crossing_.due() <= now(); crossing_.pop()) {
      if (const Cycle retry = home->try_send(crossing_.front()); retry != kAccepted) return retry_at(retry);
      host_prefetch_turn(kAhead);
    }
    wake_at(crossing_.due());
  }

  void pass_back(Packet& packet, Cycle at) override {
    if (credits_++ == 0) partition().unblock();
    const Cycle wait =
        packet.operation == Operation::Write ? 0 : back_.carry_response(packet.response_sectors(), now()) - now();
    respond(packet, at + wait + latency_);
  }

  void host_prefetch_tick() override {
    crossing_.host_prefetch_front();
    for (u32 place = 0; place < kAhead; ++place) host_prefetch_turn(place);
  }
  void host_prefetch_turn(u32 place) {
    if (const Packet* later = crossing_.behind_front(place))
      home->host_prefetch_request(later->segment, later->sectors);
  }

  Cycle latency_;
  u32 credits_;
  Wires &there_, &back_;
  DelayLine crossing_{local_arena()};
};

}  // namespace warpline::arch
