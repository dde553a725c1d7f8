#include "sim/explain/profile/profiler.h"

namespace warpline::explain {
namespace {

using arch::Level;

bool carries_data(const arch::Request& request) {
  return request.client != arch::Client::Instruction && request.client != arch::Client::Cpu;
}

bool empties_own_caches(const isa::Instruction& in) {
  if (in.has("cta")) return false;
  return in.kind == isa::Kind::Fence || (in.space != isa::Space::Shared && (in.has("acquire") || in.has("acq_rel")));
}

void add_work(std::vector<u64>& instances, size_t instance, u64 amount) {
  if (instance >= instances.size()) instances.resize(instance + 1);
  instances[instance] += amount;
}

}  // namespace

// A launch that was stopped has not ended.
const std::deque<KernelProfile>& Profiler::kernels() const {
  add_up_tallies();
  return kernels_;
}

void Profiler::add_up_tallies() const {
  tallies_.take([&](const Tally& tally) {
    for (size_t origin = 0; origin < tally.origins.size(); ++origin) kernel_->origins[origin] += tally.origins[origin];
    for (const auto unit : {&Spread::schedulers, &Spread::slices, &Spread::channels, &Spread::atomic_lines}) {
      const std::vector<u64>& work = tally.spread.*unit;
      for (size_t instance = 0; instance < work.size(); ++instance)
        add_work(kernel_->spread.*unit, instance, work[instance]);
    }
    kernel_->warp_time += tally.warp_time;
    kernel_->far_reads += tally.far_reads;
    for (const auto& [address, part] : tally.buffers) {
      const auto [buffer, is_new] = kernel_->buffers.try_emplace(address, part);
      if (is_new) continue;
      buffer->second += part;
      buffer->second.in_core += part.in_core;
      buffer->second.in_l2 += part.in_l2;
    }
  });
}

LineProfile& Profiler::line_at(u32 origin) {
  Tally& tally = tallies_.mine();
  if (tally.origins.empty()) tally.origins.resize(kernel_->origins.size());
  return origin < tally.origins.size() ? tally.origins[origin] : tally.nowhere;
}

void Profiler::begin_launch(const arch::Occupancy&) {
  add_up_tallies();
  const auto known = std::ranges::find(kernels_, program().definition,
                                       [](const KernelProfile& kernel) { return kernel.program.definition; });
  if (known == kernels_.end()) {
    kernel_ = &kernels_.emplace_back(KernelProfile{.program = program()});
    kernel_->program.code = std::vector<isa::Instruction>();
    kernel_->origins.resize(program().origins.size());
  } else {
    kernel_ = &*known;
  }
  waits_.reset(config());
  loads_.assign(config().cores, {});
  for (size_t level = 0; level < stacks_.size(); ++level) {
    if (config().cache(static_cast<Level>(level)).between_launches.ends_with("invalidate")) stacks_[level].clear();
    stacks_[level].resize(std::max(config().cores, config().l2.slices));
  }
}

void Profiler::end_launch(const arch::LaunchResult& result) {
  add_up_tallies();
  kernel_->totals.add(result);
  if (result.cycles < kernel_->longest_launch) return;
  kernel_->longest_launch = result.cycles;
  kernel_->grid = launch().grid;
  kernel_->block = launch().block;
  kernel_->occupancy = result.occupancy;
  kernel_->shared_bytes = launch().shared_bytes;
}

void Profiler::issued(const arch::IssueEvent& event) {
  LineProfile& line = line_at(event.in.origin);
  ++line.executions;
  line.lanes += std::popcount(event.warp.flow.active());
  line.spills += event.in.is_spill && event.in.is_access();
  const Wait wait = waits_.issued(event);
  blame_load(event, wait.ready - wait.since);
  WarpTime& time = tallies_.mine().warp_time;
  time.by_reason[static_cast<size_t>(event.reason)] += wait.ready - wait.since;
  time.ready += event.cycle - wait.ready;
  ++time.by_reason[static_cast<size_t>(arch::Stall::Issued)];
  ++line.by_unit[static_cast<size_t>(event.in.unit)];
  add_work(tallies_.mine().spread.schedulers, event.warp.core * config().core.schedulers + event.scheduler, 1);
  if (!event.lanes || !empties_own_caches(event.in)) return;
  const std::scoped_lock lock(invalidating_);
  for (const Level level : {Level::L1, Level::Texture, Level::Mid}) {
    const auto instance = static_cast<size_t>(event.warp.core / config().cores_sharing(level));
    stacks_[static_cast<size_t>(level)][instance].invalidate_all();
  }
}

// Hardware can only see which instruction waited. This charges the wait to the last-issued load that it needed.
void Profiler::blame_load(const arch::IssueEvent& event, Cycle waited) {
  constexpr size_t kMostLoads = 64;
  auto& slots = loads_[event.warp.core];
  if (event.warp.slot >= slots.size()) slots.resize(event.warp.slot + 1);
  auto& loads = slots[event.warp.slot];
  const isa::Instruction* needed = nullptr;
  std::erase_if(loads, [&](const isa::Instruction* load) {
    const isa::Operands& results = load->dst;
    const auto is_result = [&](isa::Operand operand) {
      return operand.is_register() && std::ranges::any_of(results, [&](isa::Operand result) {
               return result.is_register() && result.index == operand.index;
             });
    };
    const bool is_used = std::ranges::any_of(event.in.src, is_result) || std::ranges::any_of(event.in.dst, is_result);
    if (is_used && (load->space == isa::Space::Shared) == (event.reason == arch::Stall::SharedMemory)) needed = load;
    return is_used;
  });
  if (needed && (event.reason == arch::Stall::Memory || event.reason == arch::Stall::SharedMemory)) {
    line_at(needed->origin).awaited += waited;
  }
  if (!event.in.is_access() || event.in.dst.empty() || !event.lanes) return;
  if (loads.size() == kMostLoads) loads.erase(loads.begin());
  loads.push_back(&event.in);
}

void Profiler::scheduled(const arch::SchedulerEvent& event) {
  line_at(event.in.origin).stalls[static_cast<size_t>(event.reason)] += event.count;
}

void Profiler::accessed(const arch::AccessEvent& event) {
  const isa::Access& access = event.access;
  const isa::Kind kind = event.in.kind;
  LineProfile& line = line_at(event.in.origin);
  if (access.in(isa::Space::Shared) || event.shared_passes) {
    ++line.shared_requests;
    line.shared_passes += event.shared_passes;
    line.bank_conflicts += event.shared_passes - std::min(event.ideal_shared_passes, event.shared_passes);
    // The second warp of a wide wave follows the first at once, and has no passes of its own.
    bool& is_worst = tallies_.mine().is_in_worst_access;
    const BankExample example{
        event.shared_passes, event.ideal_shared_passes, access.bytes, {}, {run_cycle(event.cycle), event.warp.core}};
    if (event.shared_passes) is_worst = example.is_worse_than(line.worst_banks);
    if (is_worst) {
      if (event.shared_passes) line.worst_banks = example;
      const u32 first_lane = event.warp.index % config().core.warps_per_wave * kWarpLanes;
      for (BankPass& pass : bank_passes(config(), event.in, access, first_lane))
        line.worst_banks.order.push_back(std::move(pass));
    }
  }
  LaneMask lanes = access.in(isa::Space::Global);
  if (!lanes || kind == isa::Kind::Texture || kind == isa::Kind::Prefetch) return;
  ++line.requests;
  if (kind == isa::Kind::Atomic) line.atomic_lanes += std::popcount(lanes);
  while (lanes) {
    const u64 address = access.address[std::countr_zero(lanes)];
    const isa::Allocation* allocation = access.allocation ? access.allocation : launch().memory->find(address);
    LaneMask inside = lanes & -lanes;
    for (const u32 lane : Bits(lanes))
      inside |= allocation && allocation->holds(access.address[lane], 1) ? kLaneBit[lane] : 0;
    lanes &= ~inside;
    const Footprint footprint = footprint_of(access, inside);
    line.sectors += footprint.sectors;
    for (Traffic* traffic : std::array<Traffic*, 2>{&line, &buffer_at(address)}) {
      (kind == isa::Kind::Store || kind == isa::Kind::Atomic ? traffic->bytes_written : traffic->bytes_read) +=
          footprint.bytes;
    }
  }
}

void Profiler::looked_up(const arch::CacheEvent& event) {
  constexpr u64 kAtomicLines = 4093;
  const arch::Request& request = event.request;
  if (event.level == Level::L2) add_work(tallies_.mine().spread.slices, event.instance, 1);
  if (event.level == Level::L2 && request.operation == arch::Operation::Atomic && !event.bypassed)
    add_work(tallies_.mine().spread.atomic_lines, request.address / arch::kSegmentBytes % kAtomicLines, 1);
  if (!carries_data(request)) return;
  // As in the counters, the caches for data leave constants out.
  const bool is_constant_cache = event.level == Level::Constant || event.level == Level::ClusterConstant;
  if (request.client == arch::Client::Constant && !is_constant_cache) return;
  LineProfile& line = line_at(request.origin);
  BufferProfile& buffer = buffer_of(request);
  line.lookups += event.level == (config().l1.size_kib ? Level::L1 : Level::L2) && !event.from_peer;
  if (!event.bypassed) follow_reuse(event, buffer, line);
  if (event.from_peer) return;
  const u32 sectors = std::popcount(request.sectors);
  LevelProfile counts;
  if (request.operation == arch::Operation::Read) {
    counts = {.reads = sectors,
              .hits = static_cast<u64>(std::popcount(event.hits)),
              .bypassed = event.bypassed ? sectors : 0};
  } else {
    counts.writes = sectors;
  }
  line.at(event.level) += counts;
  buffer.at(event.level) += counts;
}

void Profiler::follow_reuse(const arch::CacheEvent& event, BufferProfile& buffer, LineProfile& line) {
  const arch::Request& request = event.request;
  const arch::CacheConfig& cache = config().cache(event.level);
  ReuseStack& stack = stacks_[static_cast<size_t>(event.level)].at(event.instance);
  const bool is_read = request.operation == arch::Operation::Read;
  const bool allocates =
      is_read || cache.write_allocate ||
      (event.level == Level::L1 && request.client == arch::Client::Local && config().l1.local_write_back);
  // The L2's slices share the addresses among them, so a distance in one stands for as much in each.
  const u64 slices = event.level == Level::L2 ? config().l2.slices : 1;
  ReuseHistogram* histogram = event.level == Level::L2        ? &buffer.in_l2
                              : event.level <= Level::Texture ? &buffer.in_core
                                                              : nullptr;

  const u32 line_sectors = std::clamp(event.line_bytes, arch::kSectorBytes, arch::kMaxLineBytes) / arch::kSectorBytes;
  for (u32 first = 0; first < arch::kMaxLineBytes / arch::kSectorBytes; first += line_sectors) {
    const arch::SectorMask sectors = request.sectors & low_bits(line_sectors) << first;
    const u64 address = request.address + first * arch::kSectorBytes;
    if (!sectors) continue;
    if (!allocates) {
      stack.invalidate(address);
      continue;
    }
    const ReuseStack::Use use = stack.use(address, sectors, sectors & ~event.hits, event.lines);
    if (!is_read || event.from_peer) continue;
    line.at(event.level).misses += use.misses;
    buffer.at(event.level).misses += use.misses;
    if (!histogram) continue;
    ++(use.distance ? histogram->reuses[std::bit_ceil((*use.distance + 1) * slices * event.line_bytes)]
                    : histogram->first_uses);
  }
}

void Profiler::read(const arch::ReadEvent& event) {
  if (event.answered_by && *event.answered_by < Level::L2) return;
  FarReads& reads = tallies_.mine().far_reads;
  ++reads.count;
  reads.past_l2 += event.answered_by != Level::L2;
  reads.from_dram += !event.answered_by;
  reads.cycles += event.cycle - event.issued;
}

void Profiler::reached_dram(const arch::DramEvent& event) {
  add_work(tallies_.mine().spread.channels, event.channel, event.bytes);
  if (!carries_data(event.request)) return;
  for (Traffic* traffic : std::array<Traffic*, 2>{&line_at(event.request.origin), &buffer_of(event.request)}) {
    (event.request.operation == arch::Operation::Read ? traffic->dram_read_bytes : traffic->dram_write_bytes) +=
        event.bytes;
  }
}

BufferProfile& Profiler::buffer_at(u64 address) {
  const isa::Allocation* allocation = launch().memory->find(address);
  if (!allocation) return tallies_.mine().no_buffer;
  const auto [found, is_new] = tallies_.mine().buffers.try_emplace(allocation->address);
  if (is_new) {
    found->second.name = buffer_name(*allocation);
    found->second.bytes = allocation->bytes;
  }
  return found->second;
}

BufferProfile& Profiler::buffer_of(const arch::Request& request) {
  if (request.client != arch::Client::Local) {
    // A fetch can take in the padding after a buffer, and a small variable can begin inside the block.
    BufferProfile& buffer = buffer_at(request.address + std::countr_zero(request.sectors) * arch::kSectorBytes);
    return &buffer == &tallies_.mine().no_buffer ? buffer_at(request.address) : buffer;
  }
  BufferProfile& local = tallies_.mine().buffers[0];
  if (local.name.empty()) local.name = "(local memory)";
  return local;
}

}  // namespace warpline::explain
