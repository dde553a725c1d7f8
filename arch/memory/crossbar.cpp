#include "arch/memory/crossbar.h"

namespace warpline::arch {

Cycle ResponsePort::quickest_answer(const GpuConfig& config) {
  const u32 cache = config.l2.texture_only ? 0 : config.l2.latency;
  return config.gds.size_kib ? std::min(cache, config.gds.latency) : cache;
}

RequestPort::RequestPort(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config,
                         const AddressMap& map, u32 cluster, ResponsePort& way_back)
    : Module(name, island),
      map_(map),
      way_back_(way_back),
      cluster_(cluster),
      partition_(cluster % config.l2.partitions),
      latency_(config.crossbar.latency),
      wires_(config.crossbar.request_bytes_per_cycle),
      second_tlb_(config.tlb2, arena(), Counter::Tlb2Misses) {
  // Each cluster is nearest to other slices.
  const u32 count = config.l2.slices / config.l2.partitions;
  for (u32 slice = 0; slice < config.l2.slices; ++slice) {
    const u32 rank = (slice + cluster * count / config.clusters) % count;
    distances_.push_back(rank * config.crossbar.latency_spread / std::max(1U, count - 1));
  }
  if (config.tlb1.entries == 0 && config.tlb2.entries == 0) return;
  const u32 size = config.cores_per_group();
  tlb_of_core_.resize(round_up(config.cores, size));
  for (u32 first = cluster * size; first < config.cores; first += config.clusters * size) {
    std::fill_n(&tlb_of_core_[first], size,
                &first_tlbs_.emplace_back(config.tlb1, arena(), Counter::Tlb1Misses, &second_tlb_));
  }
}

void RequestPort::receive(const Message& message) {
  Packet& packet = *message.packet;
  Counters& count = counters();
  ++count[Counter::CrossbarRequests];
  count[Counter::CrossbarRequestBytes] += kSectorBytes * packet.request_sectors();
  count[Counter::CrossbarResponseBytes] += kSectorBytes * packet.response_sectors();
  Cycle departure = wires_.carry_request(packet, now());
  if (!tlb_of_core_.empty()) {
    ++count[Counter::Tlb1Lookups];
    departure = std::max(departure, tlb_of_core_[packet.core]->translate(packet.address, now(), count));
  }
  const u32 home = map_.home_of(packet.address);
  packet.cluster = cluster_;
  packet.is_far = map_.partition_of(home) != partition_;
  packet.return_through(way_back_);
  if (packet.hints.is_shared_data)
    return island().send({.at = departure + latency_, .to = data_share, .packet = &packet});
  const u32 slice = packet.is_far ? map_.twin_of(home) : home;
  island().send({.at = departure + latency_ + distances_[slice], .to = slices[slice], .packet = &packet});
}

}  // namespace warpline::arch
