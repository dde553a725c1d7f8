#include "arch/chip.h"

#include <fmt/format.h>

#include "arch/memory/data_share.h"
#include "arch/memory/dram.h"
#include "arch/memory/external_memory.h"
#include "arch/memory/partition_link.h"

namespace warpline::arch {
namespace {

// A module that only holds others, so that SystemC's hierarchy mirrors the chip.
class Section : public sc_core::sc_module {
 public:
  explicit Section(const sc_core::sc_module_name& name) : sc_module(name) {}
};

// While it lasts, new modules are parts of this one.
class Within {
 public:
  explicit Within(sc_core::sc_module& parent) { sc_core::sc_get_curr_simcontext()->hierarchy_push(&parent); }
  Within(const Within&) = delete;
  ~Within() { sc_core::sc_get_curr_simcontext()->hierarchy_pop(); }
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
      config_(config),
      memory_(memory),
      map_(config),
      island_of_group_(divide_up(config.cores, config.cores_per_group())) {
  if (config.cpu.gigabytes_per_second > 0) {
    cpu_base_ = memory.allocate(u64{config.cpu.footprint_kib} << 10, "the CPU's data", kMaxLineBytes, true).address;
  }
  for (u32 cluster = 0; cluster < config.clusters; ++cluster) {
    response_ports_.push_back(
        &add<ResponsePort>(numbered("response_port", cluster), engine.add_island(kResponsePorts), config));
  }
  if (config.gds.size_kib) {
    Island& island = engine.add_island(kMemory);
    data_share_ = &add<DataShare>("data_share", island, config.gds, memory, add_outlets(island));
  }
  // A foreign memory runs in SystemC's time, which the islands must stay close to.
  if (foreign_memory) engine.longest_lead = 8;
  // Twin slices take turns with the same bytes, so they are on one island.
  std::vector<Island*> islands(config.dram.channels / config.l2.partitions);
  std::vector<Outlets> outlets;
  outlets.reserve(islands.size());
  for (Island*& island : islands) outlets.push_back(add_outlets(*(island = &engine.add_island(kMemory))));
  for (u32 channel = 0; channel < config.dram.channels; ++channel) {
    const size_t pair = channel % islands.size();
    add_channel(channel, *islands[pair], outlets[pair], foreign_memory);
  }
  if (config.l2.partitions > 1) join_partitions();
  for (u32 cluster = 0; cluster < config.clusters; ++cluster) add_cluster(cluster);
  // A foreign memory may look through SystemC's hierarchy.
  if (foreign_memory) add_cores_for(config.cores);
}

// SystemC searches its lists from the front for each module that goes.
Chip::~Chip() {
  for (std::shared_ptr<void>& object : owned_) object.reset();
}

sc_core::sc_module& Chip::add_section(const std::string& name) {
  return *sections_.emplace_back(std::make_unique<Section>(name.c_str()));
}

Chip::Outlets Chip::add_outlets(Island& island) {
  Outlets outlets;
  for (ResponsePort* port : response_ports_) outlets.push_back(&own<Outlet>(island, island, config_, *port));
  return outlets;
}

MemoryPort& Chip::add_cache(Level level, u32 instance, Island& island, MemoryPort& lower) {
  if (config_.cache(level).size_kib == 0) return lower;
  const Cache::Role role{config_, memory_, level, instance, &map_};
  Cache& cache = add<Cache>(numbered(name_of(level), instance), island, role);
  cache.lower(lower);
  caches[at(level)].push_back(&cache);
  return cache;
}

void Chip::add_channel(u32 channel, Island& island, const Outlets& outlets, const MemoryFactory& foreign_memory) {
  const Within section(add_section(numbered("channel", channel)));
  const TlmClock clock(engine.period());
  auto& bridge = add<MemoryBridge>("bridge", island, clock, memory_, channel, foreign_memory != nullptr);
  if (foreign_memory) {
    MemoryChannel description{channel, bridge.socket};
    owned_.push_back(foreign_memory(description));
  } else {
    bridge.socket(add<DramChannel>("dram", island, config_, map_, clock, channel).socket);
  }
  MemoryPort& last_level = add_cache(Level::L3, channel, island, bridge);
  if (cpu_base_) {
    cpus.push_back(&add<CpuTraffic>("cpu", island, config_, map_, channel, cpu_base_));
    cpus.back()->lower(last_level);
  }
  const bool take_turns = config_.crossbar.arbitration == "round_robin";
  for (u32 slice = 0; slice < config_.l2.slices / config_.dram.channels; ++slice) {
    auto& inlet = add<Inlet>(numbered("crossbar_inlet", slice), island, outlets, take_turns);
    MemoryPort& first = add_cache(Level::L2, slice_inlets_.size(), island, last_level);
    config_.l2.size_kib ? inlet.serve(*caches[at(Level::L2)].back()) : inlet.target(first);
    if (config_.crossbar.merge_limit > 1) inlet.merger.emplace(config_, island.quarters);
    slice_inlets_.push_back(&inlet);
  }
}

void Chip::join_partitions() {
  const Within section(add_section("partition_links"));
  std::vector<PartitionLink*> links;
  for (u32 slice = 0; slice < config_.l2.slices; ++slice) {
    Cache &near = *caches[at(Level::L2)][slice], &far = *caches[at(Level::L2)][map_.twin_of(slice)];
    auto& link = add<PartitionLink>(numbered("link", slice), near.island(), config_.l2);
    near.twin = &far;
    near.to_twin = &link;
    link.twin(far);
    links.push_back(&link);
  }
  for (u32 slice = 0; slice < links.size(); ++slice) links[slice]->opposite = links[map_.twin_of(slice)];
}

void Chip::add_cluster(u32 number) {
  Cluster& cluster = clusters_.emplace_back(Cluster{&add_section(numbered("cluster", number))});
  const Within section(*cluster.section);
  cluster.ends.crossbar =
      &add<RequestPort>("request_port", engine.add_island(kRequestPorts), config_, map_, number,
                        std::vector<Part*>(slice_inlets_.begin(), slice_inlets_.end()), data_share_);
  cluster.answering = {&response_ports_[number]->links};
  if (config_.cluster_constant.size_kib || config_.mid.size_kib) {
    constexpr CoreLinkConfig kNextDoor{{0, 1e9, 1e9}, ~0U};
    Island& island = engine.add_island(kClusterCaches);
    auto& link = add<Link>("link", island, kNextDoor, cluster.ends);
    auto& outlet = own<ClusterOutlet>(island, island);
    auto& inlet = add<Inlet>("inlet", island, Outlets{&outlet}, false);
    inlet.target(add_cache(Level::ClusterConstant, number, island, add_cache(Level::Mid, number, island, link)));
    cluster.answering[0]->add_for_cluster_caches(link);
    cluster.answering.push_back(&outlet.links);
    cluster.ends.cluster_caches = &inlet;
    cluster.ends.caches_take_data = config_.mid.size_kib > 0;
  }
  // The order of the islands breaks ties, so it must not depend on when their cores are built.
  for (u32 group = number; group < island_of_group_.size(); group += config_.clusters) {
    island_of_group_[group] = &engine.add_island(kCores);
  }
}

// The dispatcher gives a block to each group before any gets a second.
u32 Chip::cores_for(u64 blocks) const {
  return blocks < island_of_group_.size() ? blocks * config_.cores_per_group() : config_.cores;
}

void Chip::add_cores_for(u64 blocks) {
  while (!has_cores_for(blocks)) add_core_group(cores.size() / config_.cores_per_group());
}

void Chip::add_core_group(u32 group) {
  const Cluster& cluster = clusters_[group % config_.clusters];
  const Within section(*cluster.section);
  Island& island = *island_of_group_[group];
  auto& link = add<Link>(numbered("link", group), island, config_.core_link, cluster.ends);
  const u32 size = config_.cores_per_group();
  for (FarEnds* far : cluster.answering) far->add(link, group * size, size);
  std::array<MemoryPort*, at(Level::ClusterConstant)> first{};
  for (u32 id = group * size; id < std::min(config_.cores, (group + 1) * size); ++id) {
    for (const Level level : {Level::L1, Level::Texture, Level::Constant, Level::Instruction}) {
      if (!first[at(level)] || id % config_.cache(level).shared_by == 0)
        first[at(level)] = &add_cache(level, id / config_.cache(level).shared_by, island, link);
    }
    Core& core = *cores.emplace_back(&add<Core>(numbered("core", id), island, config_, id, dispatcher));
    core.to_l1(*first[at(Level::L1)]);
    core.to_texture_cache(*first[at(config_.texture.size_kib ? Level::Texture : Level::L1)]);
    core.to_constant_cache(*first[at(Level::Constant)]);
    core.to_instruction_cache(*first[at(Level::Instruction)]);
    dispatcher.cores.push_back(dispatcher.island().address_of(core));
  }
}

void Chip::begin_borrowing() {
  recalled_.clear();
  for (Inlet* inlet : slice_inlets_) inlet->note_recalls(recalled_);
}

void Chip::stop_borrowing(BlockRange blocks) {
  recalled_.push_back(blocks);
  for (Inlet* inlet : slice_inlets_) inlet->note_recalls(recalled_);
  for (Core* core : cores) core->memory.stop_borrowing(blocks);
  for (const Level level : {Level::L1, Level::Texture, Level::Mid}) {
    for (Cache* cache : caches[at(level)]) cache->stop_borrowing(blocks);
  }
}

u8 Chip::peek(u32 core, u64 address) const {
  const std::vector<Cache*>& l1s = caches[at(Level::L1)];
  const std::optional<u8> dirty = l1s.empty() ? std::nullopt : l1s[core / config_.l1.shared_by]->peek(address);
  return dirty.value_or(*memory_.host(address));
}

}  // namespace warpline::arch
