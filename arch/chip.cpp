#include "arch/chip.h"

#include <fmt/format.h>

#include "arch/memory/crossbar.h"
#include "arch/memory/data_share.h"
#include "arch/memory/dram.h"
#include "arch/memory/external_memory.h"
#include "arch/memory/tlb.h"

namespace warpline::arch {
namespace {

// A module that only holds others, so that SystemC's hierarchy mirrors the chip.
class Section : public sc_core::sc_module {
 public:
  Section(const sc_core::sc_module_name& name, const std::function<void()>& build) : sc_module(name) { build(); }
};

std::string numbered(std::string_view name, size_t number) { return fmt::format("{}_{}", name, number); }

Cycle look_ahead_of(const GpuConfig& config) {
  const u32 least = std::min({config.dispatch.latency, config.core_link.latency, config.crossbar.latency});
  return config.l2.partitions > 1 ? std::min(least, config.l2.partition_latency) : least;
}

constexpr size_t at(Level level) { return static_cast<size_t>(level); }

}  // namespace

Chip::Chip(const sc_core::sc_module_name& name, const GpuConfig& config, isa::GlobalMemory& memory,
           const MemoryFactory& foreign_memory)
    : sc_module(name),
      engine("engine", look_ahead_of(config), config.clock_mhz),
      dispatcher("dispatcher", engine.add_island(), config),
      cores(config.cores),
      config_(config),
      memory_(memory),
      map_(config) {
  if (config.cpu.gigabytes_per_second > 0) {
    cpu_base_ = memory.allocate(u64{config.cpu.footprint_kib} << 10, "the CPU's data", kMaxLineBytes, true).address;
  }
  if (config.gds.size_kib) data_share_ = &own<DataShare>("data_share", engine.add_island(), config.gds, memory);
  for (u32 channel = 0; channel < config.dram.channels; ++channel) {
    own<Section>(numbered("channel", channel).c_str(), [&] { add_channel(channel, foreign_memory); });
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

MemoryPort& Chip::add_cache(Level level, Island& island, MemoryPort& lower) {
  if (config_.cache(level).size_kib == 0) return lower;
  std::vector<Cache*>& instances = caches[at(level)];
  const Cache::Role role{config_, memory_, level, static_cast<u32>(instances.size()), &map_};
  Cache& cache = own<Cache>(numbered(name_of(level), instances.size()).c_str(), island, role);
  cache.lower(lower);
  instances.push_back(&cache);
  return cache;
}

void Chip::add_channel(u32 channel, const MemoryFactory& foreign_memory) {
  Island& island = engine.add_island();
  const TlmClock clock(engine.period());
  auto& bridge = own<MemoryBridge>("bridge", island, clock, channel, foreign_memory != nullptr);
  if (foreign_memory) {
    MemoryChannel description{channel, bridge.socket, memory_};
    owned_.push_back(foreign_memory(description));
  } else {
    bridge.socket(own<DramChannel>("dram", island, config_, map_, clock, memory_, channel).socket);
  }
  MemoryPort& last_level = add_cache(Level::L3, island, bridge);
  if (cpu_base_) {
    cpus.push_back(&own<CpuTraffic>("cpu", island, config_, map_, channel, cpu_base_));
    cpus.back()->lower(last_level);
  }
  const u32 sources = config_.crossbar.arbitration == "round_robin" ? config_.clusters : 1;
  for (u32 slice = 0; slice < config_.l2.slices / config_.dram.channels; ++slice) {
    auto& inlet = own<Inlet>(numbered("crossbar_inlet", slice).c_str(), island, sources);
    inlet.target(add_cache(Level::L2, island, last_level));
    slice_inlets_.push_back(&inlet);
  }
}

// Requests from the twin have an inlet of their own. Behind the clusters' they could wait for a request that waits for
// them.
void Chip::join_partitions() {
  const L2Config& l2 = config_.l2;
  const LinkConfig wires{l2.partition_latency, l2.partition_bytes_per_cycle, l2.partition_bytes_per_cycle,
                         l2.miss_registers};
  for (u32 slice = 0; slice < l2.slices; ++slice) {
    Cache &near = *caches[at(Level::L2)][slice], &far = *caches[at(Level::L2)][map_.twin_of(slice)];
    auto& link = own<Link>(numbered("link", slice).c_str(), near.island(), wires);
    auto& inlet = own<Inlet>(numbered("inlet", slice).c_str(), far.island());
    near.twin = &far;
    near.to_twin(link);
    link.destination = &inlet;
    inlet.target(far);
  }
}

void Chip::add_cluster(u32 cluster) {
  Island& island = engine.add_island();
  auto& port = own<CrossbarPort>("crossbar_port", island, config_, map_, cluster);
  port.slices = slice_inlets_;
  port.data_share = data_share_;
  MemoryPort* next = &port;
  if (config_.crossbar.merge_limit > 1) {
    auto& merger = own<ReadMerger>("merger", island, config_.crossbar);
    merger.lower(port);
    next = &merger;
  }
  auto& inlet = own<Inlet>("inlet", island);
  inlet.target(add_cache(Level::ClusterConstant, island, add_cache(Level::Mid, island, *next)));
  auto& second_tlb = own<Tlb>(config_.tlb2, island.arena, Counter::Tlb2Misses);
  for (u32 group = cluster; group * config_.cores_per_group() < config_.cores; group += config_.clusters) {
    Module* entry = &inlet;
    if (config_.tlb1.entries || config_.tlb2.entries)
      entry = &own<Translator>(numbered("tlb", group).c_str(), island, config_.tlb1, second_tlb, inlet);
    own<Section>(numbered("group", group).c_str(), [&] { add_core_group(group, *entry); });
  }
}

void Chip::add_core_group(u32 group, Module& cluster_entry) {
  Island& island = engine.add_island();
  auto& link = own<Link>("link", island, config_.core_link);
  link.destination = &cluster_entry;
  const u32 size = config_.cores_per_group();
  std::array<MemoryPort*, at(Level::ClusterConstant)> first{};
  for (u32 id = group * size; id < std::min(config_.cores, (group + 1) * size); ++id) {
    for (const Level level : {Level::L1, Level::Texture, Level::Constant, Level::Instruction}) {
      if (!first[at(level)] || id % config_.cache(level).shared_by == 0)
        first[at(level)] = &add_cache(level, island, link);
    }
    Core& core = *(cores[id] = &own<Core>(numbered("core", id).c_str(), island, config_, id, dispatcher));
    core.memory.load_store.cache(*first[at(Level::L1)]);
    core.memory.texture.cache(*first[at(config_.texture.size_kib ? Level::Texture : Level::L1)]);
    core.memory.constant.cache(*first[at(Level::Constant)]);
    core.constants.cache(*first[at(Level::Constant)]);
    core.instructions.cache(*first[at(Level::Instruction)]);
    if (config_.l1.size_kib) core.memory.l1 = caches[at(Level::L1)].back();
  }
}

u8 Chip::peek(u32 core, u64 address) const {
  const u32 slice = map_.home_of(address);
  const std::vector<Cache*>& l3 = caches[at(Level::L3)];
  for (Cache* cache :
       {cores[core]->memory.l1, caches[at(Level::L2)][slice], l3.empty() ? nullptr : l3[map_.channel_of(slice)]}) {
    if (const std::optional<u8> byte = cache ? cache->peek(address) : std::nullopt) return *byte;
  }
  return *memory_.host(address);
}

}  // namespace warpline::arch
