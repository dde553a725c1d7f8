#include "arch/memory/link.h"

#include <utility>

namespace warpline::arch {

Link::Link(const sc_core::sc_module_name& name, Island& island, const CoreLinkConfig& config, const Ends& ends)
    : Module(name, island),
      ends_(ends),
      latency_(config.latency),
      credits_(config.max_outstanding),
      requests_(config.request_bytes_per_cycle),
      from_crossbar_(config.response_bytes_per_cycle),
      from_caches_(config.response_bytes_per_cycle) {}

Cycle Link::offer(Packet& packet) {
  constexpr Cycle kQueueCycles = 32;  // of sending, that can wait at the near end
  if (credits_ == 0) return kNever;
  if (requests_.free_at() > now() + kQueueCycles) return requests_.free_at() - kQueueCycles / 2;
  --credits_;
  packet.return_through(*this);
  packet.after_acquire = std::exchange(has_acquired_, false);
  const bool to_caches = goes_to_caches(packet);
  island().await_answer(to_caches ? kClusterCaches : kResponsePorts);
  island().send({.at = requests_.carry_request(packet, now()) + latency_,
                 .to = to_caches ? ends_.cluster_caches : ends_.crossbar,
                 .packet = &packet});
  return kTaken;
}

void Link::complete(Packet& packet, Island& here, Cycle at) {
  Wires& wires = here.stage == kClusterCaches ? from_caches_ : from_crossbar_;
  here.send({.at = wires.carry_response(packet, at) + latency_, .to = this, .packet = &packet});
}

void Link::receive(const Message& message) {
  Packet& packet = *message.packet;
  island().got_answer(goes_to_caches(packet) ? kClusterCaches : kResponsePorts);
  if (credits_++ == 0) island().unblock();
  packet.respond(island(), now());
}

void Link::expect(const Message& message) {
  const Packet& packet = *message.packet;
  if (island().stage != kCores) return;
  prefetch(packet.route[0], 128);
  if (packet.operation != Operation::Read) return;
  prefetch(packet.data + first_offset(packet));
  packet.route[0]->expect_answer(packet);
}

}  // namespace warpline::arch
