#include "sim/explain/profile/resources.h"

#include <fmt/format.h>

#include <numeric>

#include "arch/settings.h"
#include "sim/explain/text.h"

namespace warpline::explain {
namespace {

using arch::Busy;
using arch::CacheCounter;
using arch::Level;
using arch::Stall;
using Line = const LineProfile&;
using Paths = std::vector<std::string>;
using Stalls = std::span<const Stall>;

constexpr std::array kMemoryWaits{Stall::Memory, Stall::Fence, Stall::Constant, Stall::Fetch};
constexpr std::array kSharedWaits{Stall::SharedMemory};
constexpr std::array kArithmeticWaits{Stall::Dependency, Stall::Branch};

// The busiest instance's part of the whole.
double concentration(const std::vector<u64>& work) {
  return work.empty() ? 0 : ratio(std::ranges::max(work), std::accumulate(work.begin(), work.end(), 0.0));
}

auto issued_to(isa::Unit unit) {
  return [unit](Line line) { return line.by_unit[static_cast<size_t>(unit)]; };
}

auto sectors_at(Level level) {
  return [level](Line line) { return line.at(level).reads + line.at(level).writes; };
}

// The part of the far reads' latency that they would not have had on an idle GPU.
double queueing_in(const FarReads& reads, const arch::GpuConfig& config) {
  const auto through = [&](Level level) { return config.cache(level).size_kib ? config.cache(level).latency : 0; };
  const double to_l2 = config.load_store.latency + through(Level::L1) + through(Level::Mid) + through(Level::L2) +
                       2 * (config.core_link.latency + config.crossbar.latency) + config.crossbar.latency_spread;
  const double crossings = 2 * (1 - 1.0 / config.l2.partitions);
  const double unloaded = reads.count * to_l2 +
                          reads.past_l2 * (crossings * config.l2.partition_latency + through(Level::L3)) +
                          reads.from_dram * config.dram.latency;
  return std::max(0.0, ratio(reads.cycles - unloaded, reads.cycles));
}

// Counters are sums over all instances of a unit. The profile says how unevenly the instances were used.
class Survey {
 public:
  Survey(const KernelProfile& kernel, const arch::GpuConfig& config)
      : kernel_(kernel), config_(config), counters_(kernel.totals.counters) {
    std::vector<u64> of_cores(config.cores), of_clusters(config.clusters);
    for (size_t i = 0; i < kernel.spread.schedulers.size(); ++i) {
      const u32 core = i / config.core.schedulers;
      of_cores[core] += kernel.spread.schedulers[i];
      of_clusters[config.cluster_of(core)] += kernel.spread.schedulers[i];
    }
    core_ = concentration(of_cores);
    cluster_ = concentration(of_clusters);
    // A warp at a barrier waits for what the others wait for.
    const auto& [by_reason, ready] = kernel.warp_time;
    warp_cycles_ =
        std::reduce(by_reason.begin(), by_reason.end(), ready) - by_reason[static_cast<size_t>(Stall::Barrier)];
  }

  std::vector<Resource> resources() && {
    const double memory = share_of_warp_time(kMemoryWaits);
    const double others = std::max(share_of_warp_time(kSharedWaits), share_of_warp_time(kArithmeticWaits));
    const double ready = ratio(kernel_.warp_time.ready, warp_cycles_);
    const double in_memory_queues = memory * queueing_in(kernel_.far_reads, config_);
    waiting_ = {ready, std::max(memory, others)};
    add_scheduler_units();
    add_core_units();
    waiting_ = {ready + in_memory_queues, std::max(memory - in_memory_queues, others)};
    add_memory_units();
    waiting_.reset();
    add_units_without_warp_queues();
    add_latencies();
    add_capacities();
    std::erase_if(all_, [](const Resource& each) { return each.share <= 0; });
    std::ranges::stable_sort(all_, std::greater{}, &Resource::share);
    return std::move(all_);
  }

 private:
  // `cycles` are those of the busiest instance.
  void add(std::string name, double cycles, Paths doubled, Paths halved, std::function<u64(Line)> use_by) {
    const double share = std::min(1.0, ratio(cycles, kernel_.totals.kernel_cycles));
    all_.push_back({std::move(name), Resource::Kind::Unit, share, std::move(doubled), std::move(halved),
                    std::move(use_by), waiting_});
  }

  double share_of_warp_time(Stalls reasons) const {
    double cycles = 0;
    for (const Stall reason : reasons) cycles += kernel_.warp_time.by_reason[static_cast<size_t>(reason)];
    return ratio(cycles, warp_cycles_);
  }

  static Paths rates_of(Level level) {
    const std::string cache(name_of(level));
    return {cache + ".requests_per_cycle", cache + ".read_bytes_per_cycle", cache + ".write_bytes_per_cycle"};
  }

  void add_scheduler_units() {
    const double part = concentration(kernel_.spread.schedulers);
    const auto executions = [](Line line) { return line.executions; };
    add("instruction issue", counters_[Stall::Issued] * part, {"core.issue_width"}, {}, executions);
    add("the register banks", counters_[Busy::RegisterBanks] * part / config_.registers.banks,
        {"registers.reads_per_bank"}, {}, executions);
    for (size_t pipe = 0; pipe < arch::kPipeCount; ++pipe) {
      std::string name(arch::kPipeNames[pipe]);
      Paths lanes{fmt::format("pipes.{}.lanes", name)};
      std::ranges::replace(name, '_', ' ');
      add(fmt::format("the {} pipe", name), counters_[arch::busy_pipe(pipe)] * part, std::move(lanes), {},
          issued_to(static_cast<isa::Unit>(pipe)));
    }
  }

  void add_core_units() {
    const auto port_of = [&](Level level) {
      return counters_[arch::busy_cache(level)] * config_.cache(level).shared_by;
    };
    const auto with_rates = [](Paths paths, Level level) {
      for (std::string& path : rates_of(level)) paths.push_back(std::move(path));
      return paths;
    };
    add(config_.l1.size_kib ? "the L1's lookups" : "the load/store unit",
        std::max(counters_[Busy::LoadStoreUnit], port_of(Level::L1)) * core_,
        with_rates({"load_store.tag_banks", "load_store.return_bytes_per_cycle", "shared.banks"}, Level::L1),
        {"load_store.instruction_cycles"}, [](Line line) { return line.lookups; });
    add("the texture unit", std::max(counters_[Busy::TextureUnit], port_of(Level::Texture)) * core_,
        with_rates({"load_store.texture_lanes", "load_store.tag_banks"}, Level::Texture), {},
        issued_to(isa::Unit::Texture));
    add("the constant unit", counters_[Busy::ConstantUnit] * core_, rates_of(Level::Constant),
        {"load_store.instruction_cycles", "load_store.constant_replay_latency"}, issued_to(isa::Unit::Constant));
    // A unified L1 keeps these banks busy too, which is the L1's doing if it accounts for most of their time.
    const bool is_l1 =
        config_.shared.unified_with_l1 && counters_[Busy::LoadStoreUnit] > counters_[Busy::SharedBanks] * 0.8;
    add("shared memory's banks", is_l1 ? 0 : counters_[Busy::SharedBanks] * core_,
        {"load_store.return_bytes_per_cycle"},
        {"shared.pass_cycles", "shared.atomic_pass_cycles", "shared.shuffle_cycles"},
        [](Line line) { return std::max(line.shared_passes, issued_to(isa::Unit::Shared)(line)); });
    add("the L1's MSHRs", counters_.of(Level::L1, CacheCounter::MshrStalls) * core_ * config_.l1.shared_by,
        {"l1.miss_registers"}, {}, [](Line line) { return line.at(Level::L2).reads; });
  }

  void add_memory_units() {
    const double slice = concentration(kernel_.spread.slices), channel = concentration(kernel_.spread.channels);
    const auto add_wires = [&](const char* name, const std::string& group, Busy there, Busy back, double part) {
      const bool is_back = counters_[back] > counters_[there];
      add(name, counters_[is_back ? back : there] * part,
          {group + ".request_bytes_per_cycle", group + ".response_bytes_per_cycle"}, {},
          [is_back](Line line) { return is_back ? line.at(Level::L2).reads : line.at(Level::L2).writes; });
    };
    add_wires("the cores' links", "core_link", Busy::LinkRequests, Busy::LinkResponses,
              core_ * config_.cores_per_group());
    add_wires("the crossbar", "crossbar", Busy::CrossbarRequests, Busy::CrossbarResponses, cluster_);
    add("the mid-level cache", counters_[arch::busy_cache(Level::Mid)] * cluster_, rates_of(Level::Mid), {},
        sectors_at(Level::Mid));

    // Atomics hold the port for each pass, and their line for longer.
    const double port = counters_[arch::busy_cache(Level::L2)] * slice;
    const double in_atomics =
        ratio(counters_[Busy::AtomicLines], config_.l2.atomic_cycles * config_.l2.requests_per_cycle);
    const bool is_atomic_port = 2 * in_atomics > counters_[arch::busy_cache(Level::L2)];
    add("the L2's atomic units",
        std::max(counters_[Busy::AtomicLines] * concentration(kernel_.spread.atomic_lines), is_atomic_port ? port : 0),
        {"l2.requests_per_cycle"}, {"l2.atomic_cycles"}, [](Line line) { return line.atomic_lanes; });
    all_.back().waiting.reset();  // only loads are timed
    add("the L2's bandwidth", is_atomic_port ? 0 : port, rates_of(Level::L2),
        {"l2.partial_write_cycles", "l2.rewrite_cycles", "crossbar.merged_read_cycles"}, sectors_at(Level::L2));
    add("the link between the L2's partitions", counters_[Busy::PartitionLinks] * slice,
        {"l2.partition_bytes_per_cycle"}, {}, sectors_at(Level::L2));
    const auto dram_bytes = [](Line line) { return line.dram_read_bytes + line.dram_write_bytes; };
    add("the L2's MSHRs", counters_.of(Level::L2, CacheCounter::MshrStalls) * slice, {"l2.miss_registers"}, {},
        dram_bytes);
    add("the L3's bandwidth", counters_[arch::busy_cache(Level::L3)] * channel, rates_of(Level::L3), {},
        sectors_at(Level::L3));
    add("DRAM's bandwidth", counters_[Busy::DramBus] * channel, {"dram.gigabytes_per_second"}, {}, dram_bytes);
    const double row_cycles = config_.dram.row_cycle_ns * config_.clock_mhz / 1000;
    add("DRAM's banks", counters_[arch::Counter::DramRowMisses] * row_cycles * channel / config_.dram.banks,
        {"dram.banks"}, {}, dram_bytes);
  }

  // What waits for these is not a ready warp or a load, so their queues go unseen.
  void add_units_without_warp_queues() {
    add("the barrier unit", counters_[Busy::BarrierUnit] * core_, {}, {"core.barrier_cycles"}, nullptr);
    if (counters_[arch::Counter::TmaCopies]) {
      add("the TMA", counters_[Busy::Tma] * core_, {"tma.store_bytes_per_cycle", "tma.reduce_bytes_per_cycle"},
          {"tma.request_cycles", "tma.map_cycles"}, nullptr);
    }
    if (counters_[arch::Counter::ClusterBytes]) {
      add("the core-to-core network", counters_[Busy::ClusterPort] * core_, {"block_clusters.bytes_per_cycle"},
          {"block_clusters.header_cycles"}, nullptr);
    }
    add("the starting of blocks", std::max<double>(counters_[Busy::Dispatcher], counters_[Busy::WarpLauncher] * core_),
        {}, {"dispatch.block_cycles", "dispatch.warp_cycles"}, nullptr);
    add("the global data share", counters_[Busy::DataShare], {"gds.lanes"}, {},
        [](Line line) { return line.requests; });
    // The instances of a pass's fixed units are taken to be used evenly.
    const bool is_tiled = config_.is_tiled();
    add(is_tiled ? "the tiler" : "triangle setup", counters_[Busy::Assembler],
        {is_tiled ? "tile.triangles_per_cycle" : "raster.triangles_per_cycle"}, {}, nullptr);
    add("the rasterisers", ratio(counters_[Busy::Rasterisers], is_tiled ? config_.cores : config_.raster.units),
        {"raster.pixels_per_cycle"}, {}, nullptr);
    add("the back ends",
        ratio(std::max(counters_[Busy::DepthUnits], counters_[Busy::ColourUnits]), config_.back_ends()),
        {"rop.pixels_per_cycle"}, {}, nullptr);
  }

  void add_latencies() {
    const auto add_latency = [&](const char* name, Stalls reasons, Paths halved, std::function<u64(Line)> use_by) {
      all_.push_back(
          {name, Resource::Kind::Latency, share_of_warp_time(reasons), {}, std::move(halved), std::move(use_by)});
    };
    add_latency("the latency of memory", kMemoryWaits,
                {"load_store.latency", "load_store.texture_latency", "l1.latency", "texture.latency",
                 "constant.latency", "core_link.latency", "mid.latency", "crossbar.latency", "crossbar.latency_spread",
                 "l2.latency", "l2.partition_latency", "l3.latency", "dram.latency", "core.fence_latency"},
                [](Line line) { return line.shared_requests ? 0 : line.awaited; });
    add_latency("the latency of shared memory", kSharedWaits, {"shared.latency", "shared.replay_latency"},
                [](Line line) { return line.shared_requests ? line.awaited : 0; });
    Paths of_pipes{"core.branch_latency", "core.guard_latency"};
    for (const std::string_view pipe : arch::kPipeNames) of_pipes.push_back(fmt::format("pipes.{}.latency", pipe));
    add_latency("the latency of arithmetic and branches", kArithmeticWaits, of_pipes,
                [](Line line) { return line.stalls[static_cast<size_t>(Stall::Dependency)]; });
  }

  void add_capacities() {
    const LineProfile sum = kernel_.sum();
    const auto add_cache = [&](Level level, u64 kib, ReuseHistogram BufferProfile::* histogram, Paths doubled) {
      double beyond = 0, saved = 0;
      for (const auto& [address, buffer] : kernel_.buffers) {
        beyond += (buffer.*histogram).first_uses;
        for (const auto& [bytes, uses] : (buffer.*histogram).reuses) {
          // A bin holds the distances from half its size up.
          const auto fitting = [size = bytes / 1024.0](double room) {
            return std::clamp(2 * room / size - 1, 0.0, 1.0);
          };
          beyond += uses * (1 - fitting(kib));
          saved += uses * (fitting(2.0 * kib) - fitting(kib));
        }
      }
      const Misses& misses = sum.at(level).misses;
      const double avoidable =
          ratio(misses.capacity + misses.conflict, misses.cold + misses.capacity + misses.conflict);
      all_.push_back({fmt::format("the {}'s capacity", label_of(level)),
                      Resource::Kind::Capacity,
                      std::min(ratio(saved, beyond), avoidable),
                      std::move(doubled),
                      {},
                      [level](Line line) { return line.at(level).misses.capacity + line.at(level).misses.conflict; }});
    };
    add_cache(Level::L1, kernel_.occupancy.l1_kib, &BufferProfile::in_core, {"l1.capacity_kib"});
    add_cache(Level::L2, config_.l2.size_kib / config_.l2.partitions, &BufferProfile::in_l2, {"l2.size_kib"});
  }

  const KernelProfile& kernel_;
  const arch::GpuConfig& config_;
  const arch::Counters& counters_;
  double core_ = 0, cluster_ = 0;
  u64 warp_cycles_ = 0;
  std::optional<Resource::Waiting> waiting_;  // for the units that are being added
  std::vector<Resource> all_;
};

// More of a unit shortens its queue, while it is busy. Less latency fills the time for which it stands idle.
bool outweighs_latency(const Resource& unit) {
  constexpr double kLeastShare = 0.6;     // below this a unit has no queue to speak of
  constexpr double kLatencyWeight = 2.5;  // fitted: 2 to 3 do about as well
  if (unit.share < kLeastShare) return false;
  return !unit.waiting ||
         unit.waiting->queued * unit.share >= kLatencyWeight * unit.waiting->for_latency * (1 - unit.share);
}

}  // namespace

std::vector<Resource> resources_of(const KernelProfile& kernel, const arch::GpuConfig& config) {
  return Survey(kernel, config).resources();
}

const Resource& limiter_among(const std::vector<Resource>& resources) {
  const auto first = [&](Resource::Kind kind) { return std::ranges::find(resources, kind, &Resource::kind); };
  const auto unit = first(Resource::Kind::Unit), latency = first(Resource::Kind::Latency);
  if (latency == resources.end()) return resources.front();
  return unit != resources.end() && outweighs_latency(*unit) ? *unit : *latency;
}

std::vector<std::string> settings_to_double(const Resource& resource, const arch::GpuConfig& config) {
  arch::GpuConfig copy = config;
  std::vector<std::string> settings;
  for (const arch::Setting& setting : arch::settings_of(copy)) {
    const bool grows = std::ranges::count(resource.doubled, setting.path);
    if (!grows && !std::ranges::count(resource.halved, setting.path)) continue;
    const u32* const* whole = std::get_if<u32*>(&setting.value);
    const double before = whole ? **whole : *std::get<double*>(setting.value);
    const double scaled = grows ? 2 * before : before / 2;
    const double after = std::clamp(whole ? std::ceil(scaled) : scaled, setting.least, setting.most);
    if (after != before) settings.push_back(fmt::format("{}={}", setting.path, after));
  }
  return settings;
}

}  // namespace warpline::explain
