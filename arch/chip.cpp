#include "arch/chip.h"

#include <fmt/format.h>

#include "arch/cache/l2_prefetcher.h"
#include "arch/graphics/around_l2.h"
#include "arch/interconnect/cluster_caches.h"
#include "arch/interconnect/input_queue.h"
#include "arch/interconnect/partition_link.h"
#include "arch/interconnect/store_buffer.h"
#include "arch/memory/data_share.h"
#include "arch/memory/dram.h"
#include "arch/memory/external_memory.h"
#include "arch/memory/host_bus.h"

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

Routes routes_of(const GpuConfig& config, bool draws) {
  Routes routes;
  routes.add(kCores, kDispatch, config.dispatch.latency);
  routes.add(kDispatch, kCores, config.dispatch.latency);
  routes.add(kCores, kCoreNetwork, switch_latency(config));
  routes.add(kCoreNetwork, kCores, switch_latency(config));
  routes.add(kCores, kRequestPorts, config.core_link.latency);
  routes.add(kRequestPorts, kMemory, config.crossbar.latency);
  routes.add(kMemory, kResponsePorts, OutputPort::quickest_response(config) + config.crossbar.latency);
  routes.add(kResponsePorts, kCores, config.core_link.latency);
  routes.add(kCores, kClusterCaches, config.core_link.latency);
  routes.add(kClusterCaches, kRequestPorts, 0);
  routes.add(kResponsePorts, kClusterCaches, 0);
  routes.add(kClusterCaches, kCores, config.core_link.latency);
  if (draws) {
    routes.add(kDispatch, kRequestPorts, config.core_link.latency);
    routes.add(kResponsePorts, kDispatch, config.core_link.latency);
    routes.add(kDispatch, kClusterCaches, config.core_link.latency);
    routes.add(kClusterCaches, kDispatch, config.core_link.latency);
  }
  routes.first_distant_stage = kRequestPorts;
  return routes;
}

}  // namespace

Chip::Chip(const sc_core::sc_module_name& name, const GpuConfig& config, isa::GlobalMemory& memory,
           const MemoryFactory& foreign_memory, bool draws)
    : sc_module(name),
      engine("engine", routes_of(config, draws), config.clock_mhz),
      dispatcher("dispatcher", add_partition(kDispatch), config),
      core_network_("core_network", add_partition(kCoreNetwork), config),
      config_(config),
      memory_(memory),
      draws_(draws),
      map_(config),
      partition_of_group_(divide_up(config.cores, config.cores_per_group())) {
  for (u32 core = 0; core < config.requesters(); ++core) cluster_of_core_.push_back(config.cluster_of(core));
  if (config.cpu.gigabytes_per_second > 0) {
    cpu_base_ = memory.allocate(u64{config.cpu.footprint_kib} << 10, "the CPU's data", kSegmentBytes, true).address;
  }
  for (u32 cluster = 0; cluster < config.clusters; ++cluster) {
    join_network(responses_, kResponsePorts, cluster);
    response_ports_.push_back(&add<ResponsePort>(numbered("response_port", cluster), *responses_.partition, config,
                                                 cluster, *responses_.topology));
  }
  if (config.gds.size_kib) {
    ChipPartition& partition = add_partition(kMemory);
    InputQueue& queue = add_input_queue("data_share_queue", partition, kCentralNode, 1);
    queue.target(add<DataShare>("data_share", partition, config.gds, memory));
    data_share_queue_ = &queue;
  }
  {
    ChipPartition& partition = add_partition(kMemory);
    InputQueue& queue = add_input_queue("host_bus_queue", partition, kCentralNode, 1);
    queue.target(add<HostBus>("host_bus", partition, config, memory));
    host_bus_queue_ = &queue;
  }
  // A foreign memory runs in SystemC's time, which the partitions must stay close to.
  if (foreign_memory) engine.longest_lead = 8;
  // A slice and its counterpart take turns with the same bytes, so they run together.
  std::vector<ChipPartition*> pairs(config.dram.channels / config.l2.partitions);
  for (ChipPartition*& partition : pairs) partition = &add_partition(kMemory);
  for (u32 channel = 0; channel < config.dram.channels; ++channel)
    add_channel(channel, *pairs[channel % pairs.size()], foreign_memory);
  if (config.l2.partitions > 1) join_l2_partitions();
  for (u32 cluster = 0; cluster < config.clusters; ++cluster) add_cluster(cluster);
  if (draws) add_graphics();
  // A foreign memory may look through SystemC's hierarchy.
  if (foreign_memory) add_cores_up_to(config.cores);
}

// SystemC searches its lists from the front for each module that goes.
Chip::~Chip() {
  for (std::shared_ptr<void>& object : owned_) object.reset();
}

ChipPartition& Chip::add_partition(Stage stage) {
  return *partitions_.emplace_back(&engine.add_partition<ChipPartition>(stage, observers));
}

sc_core::sc_module& Chip::add_section(const std::string& name) {
  return *sections_.emplace_back(std::make_unique<Section>(name.c_str()));
}

// Clusters that share links must run together. Others get a partition and a topology each.
void Chip::join_network(Network& network, Stage stage, u32 cluster) {
  if (network.topology && network.topology->clusters_share_links()) return;
  network.partition = &add_partition(stage);
  const std::shared_ptr<Interconnect> topology = Registry<Interconnect>::make(
      config_.interconnect, config_.crossbar, network.partition->environment(config_, cluster));
  owned_.push_back(topology);
  network.topology = topology.get();
}

InputQueue& Chip::add_input_queue(const std::string& name, ChipPartition& partition, u32 node, u32 sources) {
  auto& output = own<OutputPort>(partition, partition, config_, node, response_ports_, cluster_of_core_);
  return add<InputQueue>(name, partition, output, memory_, sources);
}

MemoryPort& Chip::add_private_cache(Level level, u32 instance, ChipPartition& partition, MemoryPort& lower,
                                    L1Listeners* listeners) {
  if (config_.cache(level).size_kib == 0) return lower;
  auto& cache = add<PrivateCache>(numbered(name_of(level), instance), partition,
                                  partition.environment(config_, instance, listeners), traits_of(config_, level),
                                  memory_, level == Level::L1 ? *listeners : no_listeners_);
  cache.lower(lower);
  private_caches_[static_cast<size_t>(level)].push_back(&cache);
  return cache;
}

L2Slice& Chip::add_slice(Level level, u32 instance, ChipPartition& partition, MemoryPort& lower) {
  auto& slice = add<L2Slice>(numbered(name_of(level), instance), partition, partition.environment(config_, instance),
                             traits_of(config_, level), memory_, map_);
  slice.lower(lower);
  return *(level == Level::L2 ? l2_slices : l3_slices).emplace_back(&slice);
}

void Chip::add_channel(u32 channel, ChipPartition& partition, const MemoryFactory& foreign_memory) {
  const Within section(add_section(numbered("channel", channel)));
  const TlmClock clock(engine.period());
  auto& bridge = add<MemoryBridge>("bridge", partition, clock, memory_, channel, foreign_memory != nullptr);
  if (foreign_memory) {
    MemoryChannel description{channel, bridge.socket};
    owned_.push_back(foreign_memory(description));
  } else {
    bridge.socket(add<DramChannel>("dram", partition, config_, map_, clock, channel).socket);
  }
  MemoryPort* last_level = &bridge;
  if (config_.l3.size_kib) last_level = &add_slice(Level::L3, channel, partition, bridge);
  if (cpu_base_) {
    cpus.push_back(&add<CpuTraffic>("cpu", partition, config_, map_, channel, cpu_base_));
    cpus.back()->lower(*last_level);
  }
  const u32 sources = config_.crossbar.arbitration == "round_robin" ? config_.clusters : 1;
  for (u32 index = 0; index < config_.l2.slices / config_.dram.channels; ++index) {
    const u32 slice = l2_slices.size();
    InputQueue& queue = add_input_queue(numbered("input_queue", index), partition, slice, sources);
    L2Slice& cache = add_slice(Level::L2, slice, partition, *last_level);
    if (draws_ && config_.rop.around_l2) {
      auto& around =
          add<graphics::AroundL2>(numbered("around_l2", index), partition, cache, memory_, config_.l2.line_bytes);
      around.lower(*last_level);
      queue.target(around);
    } else {
      queue.target(cache);
    }
    if (config_.crossbar.merge_limit > 1) queue.coalescer.emplace(config_, partition.local_arena);
    slice_queues_.push_back(&queue);
  }
}

void Chip::join_l2_partitions() {
  const Within section(add_section("partition_links"));
  std::vector<Wires*> wires_from;
  for (const L2Slice* slice : l2_slices) {
    ChipPartition& partition = slice->partition();
    wires_from.push_back(
        &own<Wires>(partition, config_.l2.partition_bytes_per_cycle, partition.counters[Busy::PartitionLinks]));
  }
  for (u32 number = 0; number < l2_slices.size(); ++number) {
    const u32 other = map_.counterpart_of(number);
    L2Slice &slice = *l2_slices[number], &counterpart = *l2_slices[other];
    auto& link = add<PartitionLink>(numbered("link", number), slice.partition(), config_.l2, *wires_from[number],
                                    *wires_from[other]);
    slice.remote(link);
    slice.remote_copies(counterpart);
    link.home(counterpart);
  }
}

void Chip::add_cluster(u32 number) {
  Cluster& cluster = clusters_.emplace_back(Cluster{&add_section(numbered("cluster", number))});
  const Within section(*cluster.section);
  join_network(requests_, kRequestPorts, number);
  cluster.ends.request_port =
      &add<RequestPort>("request_port", *requests_.partition, config_, map_, number, *requests_.topology, slice_queues_,
                        data_share_queue_, *host_bus_queue_);
  cluster.routers = {&response_ports_[number]->links};
  if (config_.cluster_constant.size_kib || config_.mid.size_kib) add_cluster_caches(cluster, number);
  for (ResponseRouter* router : cluster.routers)
    router->bulk_sector_cost = Throughput::cost_of(kSectorBytes / config_.tma.load_bytes_per_cycle);
  // The order of the partitions breaks ties, so it must not depend on when their cores are built.
  for (u32 group = number; group < partition_of_group_.size(); group += config_.clusters) {
    partition_of_group_[group] = &add_partition(kCores);
  }
}

void Chip::add_cluster_caches(Cluster& cluster, u32 number) {
  constexpr CoreLinkConfig kNextDoor{{0, 1e9, 1e9}, ~0U};
  ChipPartition& partition = add_partition(kClusterCaches);
  auto& link = add<Link>("link", partition, kNextDoor, cluster.ends);
  auto& output = own<ClusterOutputPort>(partition, partition);
  auto& queue = add<InputQueue>("input_queue", partition, output, memory_);
  MemoryPort& for_data = add_private_cache(Level::Mid, number, partition, link);
  if (config_.cluster_constant.size_kib) {
    auto& splitter = add<ClientSplitter>("splitter", partition);
    splitter.constants(add_private_cache(Level::ClusterConstant, number, partition, for_data));
    splitter.data(for_data);
    queue.target(splitter);
  } else {
    queue.target(for_data);
  }
  cluster.routers[0]->add_for_cluster_caches(link);
  cluster.routers.push_back(&output.links);
  cluster.ends.cluster_caches = &queue;
  cluster.ends.caches_take_data = config_.mid.size_kib > 0;
}

void Chip::add_cores_up_to(u32 count) {
  while (cores.size() < count) add_core_group(cores.size() / config_.cores_per_group());
}

void Chip::add_core_group(u32 group) {
  const Cluster& cluster = clusters_[group % config_.clusters];
  const Within section(*cluster.section);
  ChipPartition& partition = *partition_of_group_[group];
  auto& link = add<Link>(numbered("link", group), partition, config_.core_link, cluster.ends);
  const u32 size = config_.cores_per_group();
  for (ResponseRouter* router : cluster.routers) router->add(link, group * size, size);
  MemoryPort* way_out = &link;
  if (config_.l2.prefetcher != "none") {
    auto& prefetcher =
        add<L2Prefetcher>(numbered("l2_prefetcher", group), partition, partition.environment(config_, group), memory_);
    prefetcher.lower(link);
    way_out = &prefetcher;
  }
  if (config_.core_link.store_buffer_lines) {
    auto& buffer = add<StoreBuffer>(numbered("store_buffer", group), partition, config_.core_link);
    buffer.lower(*way_out);
    way_out = &buffer;
  }
  std::map<Level, MemoryPort*> first;
  L1Listeners* listeners = nullptr;
  for (u32 id = group * size; id < std::min(config_.cores, (group + 1) * size); ++id) {
    if (config_.l1.size_kib && id % config_.l1.shared_by == 0) listeners = &own<L1Listeners>(partition);
    for (const Level level : {Level::L1, Level::Texture, Level::Constant, Level::Instruction}) {
      const u32 shared_by = config_.cache(level).shared_by;
      if (!first[level] || id % shared_by == 0)
        first[level] = &add_private_cache(level, id / shared_by, partition, *way_out, listeners);
    }
    Core& core = add<Core>(numbered("core", id), partition, partition.environment(config_, id, listeners), dispatcher,
                           core_network_);
    core.to_l1(*first[Level::L1]);
    core.to_texture_cache(*first[config_.texture.size_kib ? Level::Texture : Level::L1]);
    core.to_constant_cache(*first[Level::Constant]);
    core.to_instruction_cache(*first[Level::Instruction]);
    cores.push_back(&core);
    dispatcher.add_core(core);
    core_network_.add_port(core.cluster_port());
  }
}

void Chip::add_graphics() {
  const Within section(add_section("graphics"));
  std::vector<MemoryPort*> links;
  for (u32 index = 0; index < config_.graphics_links(); ++index) {
    const u32 requester = config_.graphics_requester(index);
    const Cluster& cluster = clusters_[config_.cluster_of(requester)];
    auto& link = add<Link>(numbered("link", index), dispatcher.partition(), config_.core_link, cluster.ends);
    for (ResponseRouter* router : cluster.routers) router->add(link, requester, 1);
    links.push_back(&link);
  }
  const std::shared_ptr<graphics::Pipeline> units = graphics::Pipeline::make(config_, memory_, dispatcher, links);
  owned_.push_back(units);
  pipeline = units.get();
}

u8 Chip::peek(u32 core, u64 address) const {
  const auto l1s = private_caches(Level::L1);
  const std::optional<u8> dirty = l1s.empty() ? std::nullopt : l1s[core / config_.l1.shared_by]->peek(address);
  return dirty.value_or(*memory_.host(address));
}

Counters Chip::take_counters(std::span<const u16> running) {
  Counters total;
  for (ChipPartition* partition : partitions_) partition->take_counters(total, running);
  for (size_t unit = 0; unit < kBusyCount; ++unit) total[Busy(unit)] /= Throughput::kOneCycle;
  return total;
}

}  // namespace warpline::arch
