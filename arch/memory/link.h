// The way from one island to others: latency, bandwidth in both directions, and a credit for each unanswered request.
#pragma once

#include "arch/base/island.h"
#include "arch/base/pool.h"

namespace warpline::arch {

class Link : public Module, public MemoryPort, private Requester {
 public:
  Link(const sc_core::sc_module_name& name, Island& island, const LinkConfig& config);

  // The far end, which receives each packet as a message.
  Module* destination = nullptr;

  Cycle offer(Packet& packet) override;

 protected:
  virtual Module& route(Packet&) { return *destination; }
  void complete(Packet& packet, Island& here, Cycle at) override;
  void receive(const Message& message) override;
  void expect(const Message& message, Warming stage) override;
  void send_back(Packet& packet, Island& here, Cycle at) {
    here.send({.at = at + latency_, .to = this, .packet = &packet});
  }
  void release_credit();
  Cycle reserve_response(const Packet& packet, Cycle at) {
    const u32 sectors = packet.response_sectors();
    return sectors ? responses_.reserve(at, response_cost_ * sectors) : at;
  }

 private:
  Cycle latency_;
  Throughput::Cost request_cost_, response_cost_;
  u32 credits_;
  Throughput requests_;
  alignas(64) Throughput responses_;  // used by the far island
};

// The far end of links: packets wait here until the module behind takes them. Their senders' credits bound the queue.
class Inlet : public Module {
 public:
  // With more than one `sources`, they take turns; otherwise the oldest packet goes first.
  Inlet(const sc_core::sc_module_name& name, Island& island, u32 sources = 1)
      : Module(name, island), queues_(sources) {}

  MemoryOutput target{"target"};

  void receive(const Message& message) override;

 private:
  void tick() override;
  void expect(const Message& message, Warming stage) override;

  std::vector<Chain<Packet>> queues_;
  u64 waiting_ = 0;
  u32 last_served_ = 63;
};

}  // namespace warpline::arch
