#include "arch/memory/link.h"

namespace warpline::arch {

Link::Link(const sc_core::sc_module_name& name, Island& island, const LinkConfig& config)
    : Module(name, island),
      latency_(config.latency),
      request_cost_(Throughput::cost_of(kSectorBytes / config.request_bytes_per_cycle)),
      response_cost_(Throughput::cost_of(kSectorBytes / config.response_bytes_per_cycle)),
      credits_(config.max_outstanding) {}

Cycle Link::offer(Packet& packet) {
  constexpr Cycle kQueueCycles = 32;  // of sending, that can wait at the near end
  if (credits_ == 0) return kNever;
  if (requests_.free_at() > now() + kQueueCycles) return requests_.free_at() - kQueueCycles / 2;
  --credits_;
  packet.return_through(*this);
  const Cycle departure = requests_.reserve(now(), request_cost_ * std::max(1U, packet.request_sectors()));
  island().send({.at = departure + latency_, .to = &route(packet), .packet = &packet});
  return kTaken;
}

void Link::complete(Packet& packet, Island& here, Cycle at) { send_back(packet, here, reserve_response(packet, at)); }

void Link::receive(const Message& message) {
  release_credit();
  message.packet->respond(island(), now());
}

void Link::expect(const Message& message, Warming stage) {
  const Packet& packet = *message.packet;
  packet.route[packet.depth - 1]->expect_answer(packet, packet.depth - 1, stage);
}

void Inlet::expect(const Message& message, Warming stage) {
  if (stage == Warming::First) message.packet->prefetch_data();
  target->expect_request(message.packet->first_address(), stage);
}

void Link::release_credit() {
  if (credits_++ == 0) island().unblock();
}

void Inlet::receive(const Message& message) {
  Packet& packet = *message.packet;
  if (!waiting_) {
    const Cycle retry = target->offer(packet);
    if (retry == kTaken) return;
    retry_at(retry);
  }
  const u32 source = queues_.size() == 1 ? 0 : packet.cluster;
  queues_[source].push(packet);
  waiting_ |= u64{1} << source;
}

void Inlet::tick() {
  while (waiting_) {
    const u64 later = waiting_ & ~low_bits(last_served_ + 1);
    const u32 source = std::countr_zero(later ? later : waiting_);
    Packet& packet = queues_[source].pop();
    if (const Cycle retry = target->offer(packet); retry != kTaken) {
      queues_[source].push_front(packet);
      return retry_at(retry);
    }
    last_served_ = source;
    if (queues_[source].empty()) waiting_ &= ~(u64{1} << source);
  }
}

}  // namespace warpline::arch
