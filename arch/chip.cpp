#include "arch/chip.h"

#include <fmt/format.h>

#include "arch/memory/crossbar.h"
#include "arch/memory/data_share.h"
#include "arch/memory/dram.h"
#include "arch/memory/external_memory.h"
#include "arch/memory/inlet.h"
#include "arch/memory/partition_link.h"

namespace warpline::arch {
namespace {

// A module that only holds others, so that SystemC's hierarchy mirrors the chip.
class Section : public sc_core::sc_module {
 public:
  Section(const sc_core::sc_module_name& name, const std::function<void()>& build) : sc_module(name) { build(); }
};

std::string numbered(std::string_view name, size_t number) { return fmt::format("{}_{}", name, number); }

Routes routes_of(const GpuConfig& config) {
  Routes routes;
  routes.add(kCores, kDispatch, config.dispatch.latency);
  routes.add(kDispatch, kCores, config.dispatch.latency);
  routes.add(kCores, kRequestPorts, config.core_link.latency);
  routes.add(kRequestPorts, kMemory, config.crossbar.latency);
  routes.add(kMemory, kResponsePorts, ResponsePort::quickest_answer(config) + config.crossbar.latency);
  routes.add(kResponsePorts, kCores, config.core_link.latency);
  routes.add(kCores, kClusterCaches, config.core_link.latency);
  routes.add(kClusterCaches, kRequestPorts, 0);
  routes.add(kResponsePorts, kClusterCaches, 0);
  routes.add(kClusterCaches, kCores, config.core_link.latency);
  return routes;
}

constexpr size_t at(Level level) { return static_cast<size_t>(level); }

}  // namespace

Chip::Chip(const sc_core::sc_module_name& name, const GpuConfig& config, isa::GlobalMemory& memory,
           const MemoryFactory& foreign_memory)
    : sc_module(name),
      engine("engine", routes_of(config), config.clock_mhz),
      dispatcher("dispatcher", engine.add_island(kDispatch), config),
      cores(config.cores),
      config_(config),
      memory_(memory),
      map_(config),
      l1_of_core_(config.cores) {
  if (config.cpu.gigabytes_per_second > 0) {
    cpu_base_ = memory.allocate(u64{config.cpu.footprint_kib} << 10, "the CPU's data", kMaxLineBytes, true).address;
  }
  if (config.gds.size_kib) data_share_ = &own<DataShare>("data_share", engine.add_island(kMemory), config.gds, memory);
  // A foreign memory runs in SystemC's time, which the islands must stay close to.
  if (foreign_memory) engine.longest_lead = 8;
  // Twin slices take turns with the same bytes, so they are on one island.
  std::vector<Island*> islands(config.dram.channels / config.l2.partitions);
  for (Island*& island : islands) island = &engine.add_island(kMemory);
  for (u32 channel = 0; channel < config.dram.channels; ++channel) {
    own<Section>(numbered("channel", channel).c_str(),
                 [&] { add_channel(channel, *islands[channel % islands.size()], foreign_memory); });
  }
  if (config.l2.partitions > 1) own<Section>("partition_links", [&] { join_partitions(); });
  for (u32 cluster = 0; cluster < config.clusters; ++cluster) {
    own<Section>(numbered("cluster", cluster).c_str(), [&] { add_cluster(cluster); });
  }
  dispatcher.cores.assign(cores.begin(), cores.end());
}

// SystemC searches its lists from the front for each module that goes.
Chip::~Chip() {
  for (std::shared_ptr<void>& object : owned_) object.reset();
}

MemoryPort& Chip::add_cache(Level level, u32 instance, Island& island, MemoryPort& lower) {
  if (config_.cache(level).size_kib == 0) return lower;
  const Cache::Role role{config_, memory_, level, instance, &map_};
  Cache& cache = own<Cache>(numbered(name_of(level), instance).c_str(), island, role);
  cache.lower(lower);
  caches[at(level)].push_back(&cache);
  return cache;
}

void Chip::add_channel(u32 channel, Island& island, const MemoryFactory& foreign_memory) {
  const TlmClock clock(engine.period());
  auto& bridge = own<MemoryBridge>("bridge", island, clock, memory_, channel, foreign_memory != nullptr);
  if (foreign_memory) {
    MemoryChannel description{channel, bridge.socket};
    owned_.push_back(foreign_memory(description));
  } else {
    bridge.socket(own<DramChannel>("dram", island, config_, map_, clock, channel).socket);
  }
  MemoryPort& last_level = add_cache(Level::L3, channel, island, bridge);
  if (cpu_base_) {
    cpus.push_back(&own<CpuTraffic>("cpu", island, config_, map_, channel, cpu_base_));
    cpus.back()->lower(last_level);
  }
  const u32 sources = config_.crossbar.arbitration == "round_robin" ? config_.clusters : 1;
  for (u32 slice = 0; slice < config_.l2.slices / config_.dram.channels; ++slice) {
    auto& inlet = own<Inlet>(numbered("crossbar_inlet", slice).c_str(), island, sources);
    inlet.target(add_cache(Level::L2, slice_inlets_.size(), island, last_level));
    if (config_.crossbar.merge_limit > 1) inlet.merger.emplace(config_, island.arena);
    slice_inlets_.push_back(&inlet);
  }
}

void Chip::join_partitions() {
  std::vector<PartitionLink*> links;
  for (u32 slice = 0; slice < config_.l2.slices; ++slice) {
    Cache &near = *caches[at(Level::L2)][slice], &far = *caches[at(Level::L2)][map_.twin_of(slice)];
    auto& link = own<PartitionLink>(numbered("link", slice).c_str(), near.island(), config_.l2);
    near.twin = &far;
    near.to_twin = &link;
    link.twin(far);
    links.push_back(&link);
  }
  for (u32 slice = 0; slice < links.size(); ++slice) links[slice]->opposite = links[map_.twin_of(slice)];
}

void Chip::add_cluster(u32 cluster) {
  auto& responses = own<ResponsePort>("response_port", engine.add_island(kResponsePorts), config_);
  auto& requests =
      own<RequestPort>("request_port", engine.add_island(kRequestPorts), config_, map_, cluster, responses);
  requests.slices = slice_inlets_;
  requests.data_share = data_share_;
  Link::Ends ends{.crossbar = &requests};
  if (config_.cluster_constant.size_kib || config_.mid.size_kib) {
    constexpr CoreLinkConfig kNextDoor{{0, 1e9, 1e9}, ~0U};
    Island& island = engine.add_island(kClusterCaches);
    auto& link = own<Link>("link", island, kNextDoor, ends);
    auto& inlet = own<Inlet>("inlet", island);
    inlet.target(add_cache(Level::ClusterConstant, cluster, island, add_cache(Level::Mid, cluster, island, link)));
    ends.cluster_caches = &inlet;
    ends.caches_take_data = config_.mid.size_kib > 0;
  }
  for (u32 group = cluster; group * config_.cores_per_group() < config_.cores; group += config_.clusters) {
    own<Section>(numbered("group", group).c_str(), [&] { add_core_group(group, ends); });
  }
}

void Chip::add_core_group(u32 group, const Link::Ends& ends) {
  Island& island = engine.add_island(kCores);
  auto& link = own<Link>("link", island, config_.core_link, ends);
  const u32 size = config_.cores_per_group();
  std::array<MemoryPort*, at(Level::ClusterConstant)> first{};
  for (u32 id = group * size; id < std::min(config_.cores, (group + 1) * size); ++id) {
    for (const Level level : {Level::L1, Level::Texture, Level::Constant, Level::Instruction}) {
      if (!first[at(level)] || id % config_.cache(level).shared_by == 0)
        first[at(level)] = &add_cache(level, id / config_.cache(level).shared_by, island, link);
    }
    Core& core = *(cores[id] = &own<Core>(numbered("core", id).c_str(), island, config_, id, dispatcher));
    core.memory.load_store.cache(*first[at(Level::L1)]);
    core.memory.texture.cache(*first[at(config_.texture.size_kib ? Level::Texture : Level::L1)]);
    core.memory.constant.cache(*first[at(Level::Constant)]);
    core.constants.cache(*first[at(Level::Constant)]);
    core.instructions.cache(*first[at(Level::Instruction)]);
    if (config_.l1.size_kib) l1_of_core_[id] = caches[at(Level::L1)].back();
  }
}

u8 Chip::peek(u32 core, u64 address) const {
  const std::optional<u8> dirty = l1_of_core_[core] ? l1_of_core_[core]->peek(address) : std::nullopt;
  return dirty.value_or(*memory_.host(address));
}

}  // namespace warpline::arch
