#include "arch/interconnect/ports.h"

namespace warpline::arch {

RequestPort::RequestPort(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config,
                         const AddressMap& map, u32 cluster, Interconnect& topology, std::span<Component* const> slices,
                         Component* data_share, Component& host_bus)
    : Module(name, partition),
      map_(map),
      topology_(topology),
      cluster_(cluster),
      latency_(config.crossbar.latency),
      host_bus_{partition.endpoint_of(host_bus), kCentralNode},
      wires_(config.crossbar.request_bytes_per_cycle, counters()[Busy::CrossbarRequests], config.crossbar),
      second_tlb_(config.tlb2, arena(), Counter::Tlb2Misses) {
  // A cluster reaches only its own partition of the L2.
  for (u32 home = 0; home < config.l2.slices; ++home) {
    const u32 slice = map.partition_of(home) == cluster % config.l2.partitions ? home : map.counterpart_of(home);
    destinations_.push_back({partition.endpoint_of(*slices[slice]), slice});
  }
  if (data_share) data_share_ = {partition.endpoint_of(*data_share), kCentralNode};
  if (config.tlb1.entries == 0 && config.tlb2.entries == 0) return;
  const u32 size = config.cores_per_group();
  tlb_of_core_.resize(config.requesters());
  for (u32 first = cluster * size; first < tlb_of_core_.size(); first += config.clusters * size) {
    std::fill_n(&tlb_of_core_[first], size,
                &first_tlbs_.emplace_back(config.tlb1, arena(), Counter::Tlb1Misses, &second_tlb_));
  }
}

void RequestPort::receive(const Message& message) {
  const Packet& packet = Packet::in(message);
  const u32 sectors = packet.request_sectors();
  partition().count_for(packet.launch);
  Counters& count = counters();
  ++count[Counter::CrossbarRequests];
  count[Counter::CrossbarRequestBytes] += u64{kSectorBytes} * sectors;
  count[Counter::CrossbarResponseBytes] += u64{kSectorBytes} * packet.response_sectors();
  Cycle departure = wires_.carry_request(packet, now());
  if (!tlb_of_core_.empty()) {
    ++count[Counter::Tlb1Lookups];
    departure = std::max(departure, tlb_of_core_[packet.core]->translate(packet.address(), now(), count));
  }
  const bool to_data_share = packet.control.to_data_share && data_share_.queue.channel;
  const Destination& to = to_data_share            ? data_share_
                          : packet.control.to_host ? host_bus_
                                                   : destinations_[map_.home_of(packet.address())];
  const Cycle delay = to.node == kCentralNode ? 0 : topology_.delay({true, cluster_, to.node, sectors, departure});
  partition().send(to.queue, departure + latency_ + delay, message.payload, cluster_);
}

ResponsePort::ResponsePort(const sc_core::sc_module_name& name, ChipPartition& partition, const GpuConfig& config,
                           u32 cluster, Interconnect& topology)
    : Module(name, partition),
      topology_(topology),
      cluster_(cluster),
      wires_(config.crossbar.response_bytes_per_cycle, counters()[Busy::CrossbarResponses]),
      multicasts_(config.crossbar.multicast) {}

void ResponsePort::receive(const Message& message) {
  Packet& packet = Packet::in(message);
  const u32 node = message.tag;
  partition().count_for(packet.launch);
  const Cycle delay =
      node == kCentralNode ? 0 : topology_.delay({false, cluster_, node, packet.response_sectors(), now()});
  if (delay == 0 && under_way_.empty()) return deliver(packet);
  under_way_.emplace(now() + delay, &packet);
  wake_at(now() + delay);
}

void ResponsePort::tick() {
  while (!under_way_.empty() && under_way_.begin()->first <= now())
    deliver(*under_way_.extract(under_way_.begin()).mapped());
  if (!under_way_.empty()) wake_at(under_way_.begin()->first);
}

OutputPort::OutputPort(ChipPartition& partition, const GpuConfig& config, u32 node,
                       std::span<ResponsePort* const> clusters, std::span<const u8> cluster_of_core)
    : Waypoint(partition),
      partition_(partition),
      node_(node),
      latency_(config.crossbar.latency),
      quickest_response_(quickest_response(config)),
      cluster_of_core_(cluster_of_core),
      clusters_(&partition.local_arena) {
  clusters_.reserve(clusters.size());
  for (ResponsePort* port : clusters) clusters_.push_back(partition.endpoint_of(*port));
}

Cycle OutputPort::quickest_response(const GpuConfig& config) {
  const u32 cache = config.l2.texture_only ? 0 : config.l2.latency;
  return config.gds.size_kib ? std::min(cache, config.gds.latency) : cache;
}

void OutputPort::pass_back(Packet& packet, Cycle at) {
  const Cycle departure = std::max(at, partition_.now() + quickest_response_);
  if (partition_.observers.any()) partition_.observers.notify_passed(RequestEvent::Point::LeftL2, packet, departure);
  partition_.send(clusters_[cluster_of_core_[packet.core]], departure + latency_, packet.as_payload(), node_);
}

}  // namespace warpline::arch
