#include "arch/interconnect/link.h"

#include <utility>

namespace warpline::arch {

Link::Link(const sc_core::sc_module_name& name, ChipPartition& partition, const CoreLinkConfig& of_link,
           const Ends& ends)
    : Module(name, partition),
      config(of_link),
      request_port_(partition.endpoint_of(*ends.request_port)),
      cluster_caches_(ends.cluster_caches ? partition.endpoint_of(*ends.cluster_caches) : Endpoint{}),
      credits_(config.max_outstanding),
      caches_take_data_(ends.caches_take_data),
      requests_(config.request_bytes_per_cycle, counters()[Busy::LinkRequests], config) {}

Cycle Link::try_send(Packet& packet) {
  constexpr Cycle kQueueCycles = 32;  // of sending, that can wait at the near end
  if (credits_ == 0) return kNever;
  if (requests_.free_at() > now() + kQueueCycles) return requests_.free_at() - kQueueCycles / 2;
  --credits_;
  if (observers().any()) observers().notify_passed(RequestEvent::Point::LeftCore, packet, now());
  if (std::exchange(has_acquired_, false)) packet.progress.after_acquire = true;
  if (partition().stage == kClusterCaches) packet.progress.from_cluster_caches = true;
  const bool to_caches = goes_to_caches(packet);
  partition().await_response(to_caches ? kClusterCaches : kResponsePorts);
  const Cycle arrival = requests_.carry_request(packet, now()) + config.latency;
  partition().send(to_caches ? cluster_caches_ : request_port_, arrival, packet.as_payload());
  return kAccepted;
}

void Link::receive(const Message& message) {
  if (credits_++ == 0) partition().unblock();
  Packet& packet = Packet::in(message);
  partition().got_response(goes_to_caches(packet) ? kClusterCaches : kResponsePorts);
  if (observers().any()) observers().notify_passed(RequestEvent::Point::ReachedCore, packet, now());
  respond(packet, now());
}

void Link::host_prefetch_message(const Message& message) {
  const Packet& packet = Packet::in(message);
  if (partition().stage != kCores) return;
  host_prefetch(packet.requester);
  if (packet.operation == Operation::Write) return;
  if (packet.data) host_prefetch_sectors(packet.data, packet.sectors);
  packet.requester->host_prefetch_response(packet);
}

u16 ResponseRouter::add(Link& link) {
  ends_.push_back({Wires(link.config.response_bytes_per_cycle, partition_.counters[Busy::LinkResponses]),
                   link.config.latency, partition_.endpoint_of(link)});
  return ends_.size() - 1;
}

void ResponseRouter::add(Link& link, u32 first, u32 cores) {
  of_core_.resize(std::max<size_t>(of_core_.size(), first + cores));
  std::fill_n(&of_core_[first], cores, add(link));
}

void ResponseRouter::send(Packet& packet, Cycle at) {
  End& end = ends_[packet.progress.from_cluster_caches ? of_cluster_caches_ : of_core_[packet.core]];
  const Cycle departure = packet.control.is_bulk ? end.wires.carry(bulk_sector_cost * packet.response_sectors(), at)
                                                 : end.wires.carry_response(packet.response_sectors(), at);
  partition_.send(end.link, departure + end.latency, packet.as_payload());
}

}  // namespace warpline::arch
