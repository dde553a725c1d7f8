#include "arch/memory/link.h"

#include <utility>

namespace warpline::arch {

Link::Link(const sc_core::sc_module_name& name, Island& island, const CoreLinkConfig& of_link, const Ends& ends)
    : Module(name, island),
      config(of_link),
      carries_tickets(island.stage == kCores && !ends.caches_take_data),
      crossbar_(island.address_of(*ends.crossbar)),
      cluster_caches_(ends.cluster_caches ? island.address_of(*ends.cluster_caches) : Address{}),
      credits_(config.max_outstanding),
      caches_take_data_(ends.caches_take_data),
      requests_(config.request_bytes_per_cycle) {}

Cycle Link::refusal() const {
  constexpr Cycle kQueueCycles = 32;  // of sending, that can wait at the near end
  if (credits_ == 0) return kNever;
  return requests_.free_at() > now() + kQueueCycles ? requests_.free_at() - kQueueCycles / 2 : kTaken;
}

[[gnu::flatten]] Cycle Link::offer(Packet& packet) {
  if (const Cycle retry = refusal(); retry != kTaken) return retry;
  --credits_;
  if (std::exchange(has_acquired_, false)) packet.progress.after_acquire = true;
  if (island().stage == kClusterCaches) packet.progress.from_cluster_caches = true;
  const bool to_caches = goes_to_caches(packet);
  island().await_answer(to_caches ? kClusterCaches : kResponsePorts);
  const Cycle arrival = requests_.carry_request(packet.request_sectors(), now()) + config.latency;
  island().send(to_caches ? cluster_caches_ : crossbar_, Message::carrying(packet, arrival));
  return kTaken;
}

void Link::send(Ticket ticket, Label label) {
  --credits_;
  island().await_answer(kResponsePorts);
  island().send(crossbar_, {requests_.carry_request(0, now()) + config.latency, Errand(ticket).number(), label});
}

void Link::receive(const Message& message) {
  if (credits_++ == 0) island().unblock();
  if (message.has_ticket()) {
    island().got_answer(kResponsePorts);
    return message.errand().ticket().redeem(message.label.sectors());
  }
  Packet& packet = *message.packet();
  island().got_answer(goes_to_caches(packet) ? kClusterCaches : kResponsePorts);
  respond(packet, now());
}

void Link::expect(const Message& message) {
  if (message.has_ticket()) return message.errand().ticket().expect_redeem();
  const Packet& packet = *message.packet();
  if (island().stage != kCores) return;
  prefetch(packet.requester);
  if (message.label.operation() == Operation::Write) return;
  if (message.label.has_data()) expect_sectors(packet.data, message.label.sectors());
  if (message.label.has_data() || !packet.route) packet.requester->expect_answer(packet);
}

u16 FarEnds::add(Link& link) {
  ends_.push_back({Wires(link.config.response_bytes_per_cycle), link.config.latency, island_.address_of(link)});
  return ends_.size() - 1;
}

void FarEnds::add(Link& link, u32 first, u32 cores) {
  of_core_.resize(std::max<size_t>(of_core_.size(), first + cores));
  std::fill_n(&of_core_[first], cores, add(link));
}

void FarEnds::add_for_cluster_caches(Link& link) { of_cluster_caches_ = add(link); }

}  // namespace warpline::arch
