#include "arch/memory/crossbar.h"

namespace warpline::arch {

Cycle ResponsePort::quickest_answer(const GpuConfig& config) {
  const u32 cache = config.l2.texture_only ? 0 : config.l2.latency;
  return config.gds.size_kib ? std::min(cache, config.gds.latency) : cache;
}

ResponsePort::ResponsePort(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config)
    : Module(name, island), wires_(config.crossbar.response_bytes_per_cycle) {
  island.dedicate_to(*this);
}

[[gnu::flatten]] void ResponsePort::relay(Messages messages) {
  for (const Message* arrived : messages) {
    const auto [at, number, label] = *arrived;
    links.send({wires_.carry_response(label.response_sectors(), at), number, label});
  }
}

RequestPort::RequestPort(const sc_core::sc_module_name& name, Island& island, const GpuConfig& config,
                         const AddressMap& map, u32 cluster, std::span<Part* const> slices, Part* data_share)
    : Module(name, island),
      map_(map),
      wires_(config.crossbar.request_bytes_per_cycle),
      second_tlb_(config.tlb2, arena(), Counter::Tlb2Misses) {
  island.dedicate_to(*this);
  const auto way_to = [&](Part& slice, u32 distance, bool is_far) {
    const auto [chute, label] = island.address_of(slice);
    return Way{{chute, label | Label::for_crossing(cluster, is_far)}, config.crossbar.latency + distance};
  };
  const u32 count = config.l2.slices / config.l2.partitions;
  for (u32 home = 0; home < config.l2.slices; ++home) {
    const bool is_far = map.partition_of(home) != cluster % config.l2.partitions;
    const u32 slice = is_far ? map.twin_of(home) : home;
    // Each cluster is nearest to other slices.
    const u32 rank = (slice + cluster * count / config.clusters) % count;
    const u32 distance = rank * config.crossbar.latency_spread / std::max(1U, count - 1);
    ways_.push_back(way_to(*slices[slice], distance, is_far));
  }
  if (data_share) to_data_share_ = way_to(*data_share, 0, false);
  if (config.tlb1.entries == 0 && config.tlb2.entries == 0) return;
  const u32 size = config.cores_per_group();
  tlb_of_core_.resize(round_up(config.cores, size));
  for (u32 first = cluster * size; first < config.cores; first += config.clusters * size) {
    std::fill_n(&tlb_of_core_[first], size,
                &first_tlbs_.emplace_back(config.tlb1, arena(), Counter::Tlb1Misses, &second_tlb_));
  }
}

[[gnu::flatten]] void RequestPort::relay(Messages messages) {
  Counters& count = counters();
  u64 request_sectors = 0, response_sectors = 0;
  for (const Message* arrived : messages) {
    const Message request = *arrived;
    const u64 address = u64{request.label.block()} * kMaxLineBytes;
    request_sectors += request.label.request_sectors();
    response_sectors += request.label.response_sectors();
    Cycle departure = wires_.carry_request(request.label.request_sectors(), request.at);
    if (!tlb_of_core_.empty()) {
      departure = std::max(departure, tlb_of_core_[request.label.core()]->translate(address, request.at, count));
    }
    const bool is_shared_data =
        to_data_share_.slice.chute && !request.has_ticket() && request.packet()->hints.is_shared_data;
    const Way& way = is_shared_data ? to_data_share_ : ways_[map_.home_of(address)];
    island().send(way.slice, {departure + way.latency, request.number, request.label});
  }
  count[Counter::CrossbarRequests] += messages.size();
  count[Counter::CrossbarRequestBytes] += kSectorBytes * request_sectors;
  count[Counter::CrossbarResponseBytes] += kSectorBytes * response_sectors;
  if (!tlb_of_core_.empty()) count[Counter::Tlb1Lookups] += messages.size();
}

}  // namespace warpline::arch
