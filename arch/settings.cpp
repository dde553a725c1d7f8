#include "arch/settings.h"

#include <fmt/format.h>

#include "arch/energy.h"
#include "arch/policies/bank_rule.h"
#include "arch/policies/block_scheduler.h"
#include "arch/policies/bypass.h"
#include "arch/policies/coalescing.h"
#include "arch/policies/dram_scheduler.h"
#include "arch/policies/indexing.h"
#include "arch/policies/interconnect.h"
#include "arch/policies/prefetcher.h"
#include "arch/policies/replacement.h"
#include "arch/policies/warp_scheduler.h"

namespace warpline::arch {
namespace {

constexpr double kMostCycles = 100'000, kLeastRate = 1.0 / 64, kMostRate = 65'536;
// The parts of the GPU run this far ahead of each other at least, so no message may be faster.
constexpr double kLeastLinkLatency = 1;

constexpr std::string_view kPolicySection = "The settings of the policy of this name.";

template <class Policy>
std::vector<std::string> none_or_names() {
  std::vector<std::string> names = Registry<Policy>::names();
  names.insert(names.begin(), "none");
  return names;
}

// Each goes behind the last setting of its group, so that a file has each group once.
void add_policy_settings(std::vector<Setting>& all, GpuConfig& config) {
  for (const auto& [path, declared] : declared_policy_settings()) {
    auto place = all.rend();
    for (std::string group = path; place == all.rend() && group.find('.') != std::string::npos;) {
      group.resize(group.rfind('.'));
      place = std::find_if(all.rbegin(), all.rend(),
                           [&](const Setting& other) { return other.path.starts_with(group + '.'); });
    }
    Setting setting{path, {}, declared.unit, declared.meaning, declared.least, declared.most};
    std::visit([&](auto& value) { setting.value = &value; },
               config.policy_settings.try_emplace(path, declared.default_value).first->second);
    all.insert(place == all.rend() ? all.end() : place.base(), std::move(setting));
  }
}

class Declarations {
 public:
  void section(std::string_view name) { prefix_ = fmt::format("{}.", name); }

  template <class Number>
  void number(const char* name, Number& value, double least, double most, const char* unit, const char* meaning) {
    all.push_back({prefix_ + name, &value, unit, meaning, least, most});
  }
  void latency(const char* name, u32& value, const char* meaning, double least = 0) {
    number(name, value, least, kMostCycles, "cycles", meaning);
  }
  void rate(const char* name, double& value, const char* unit, const char* meaning) {
    number(name, value, kLeastRate, kMostRate, unit, meaning);
  }
  void flag(const char* name, bool& value, const char* meaning) {
    all.push_back({prefix_ + name, &value, "", meaning});
  }
  void choice(const char* name, std::string& value, std::vector<std::string> choices, const char* meaning) {
    all.push_back({prefix_ + name, &value, "", meaning, 0, 0, std::move(choices)});
  }

  std::vector<Setting> all;

 private:
  std::string prefix_;
};

// clang-format off
void declare_dispatch(Declarations& d, DispatchConfig& c) {
  d.section("dispatch");
  d.number("launch_overhead", c.launch_overhead, 0, 1e9, "cycles", "added to each launch's `cycles`, and left out of its `kernel_cycles`");
  d.number("cold_launch_overhead", c.cold_launch_overhead, 0, 1e9, "cycles", "more for a launch that finds the L2 empty, as a workload's first does: its code and description come from DRAM");
  d.latency("latency", c.latency, "from the dispatcher to a core, and again for the news that a block has ended", kLeastLinkLatency);
  d.rate("block_cycles", c.block_cycles, "cycles", "between one block and the next, for the whole GPU");
  d.rate("warp_cycles", c.warp_cycles, "cycles", "that a core takes to start each warp");
  d.flag("preloads", c.preloads, "the launch overhead includes putting the code and the arguments in `cluster_constant`");
  d.choice("scheduler", c.scheduler, Registry<BlockScheduler>::names(), "which block goes to which core");
}

void declare_core(Declarations& d, CoreConfig& c) {
  d.section("core");
  d.number("schedulers", c.schedulers, 1, 8, "", "each has its own waves, pipes and part of the register file");
  d.number("issue_width", c.issue_width, 1, 8, "instructions", "that a scheduler issues in one cycle");
  d.choice("scheduler", c.scheduler, Registry<WarpScheduler>::names(), "which ready wave issues");
  d.number("active_waves", c.active_waves, 1, 64, "waves", "in the active set of the `two_level` scheduler");
  d.number("warps_per_wave", c.warps_per_wave, 1, 2, "warps", "of 32 lanes, that are scheduled and coalesced as one");
  d.number("max_warps", c.max_warps, 1, 512, "warps", "resident at once");
  d.number("max_blocks", c.max_blocks, 1, 512, "blocks", "resident at once");
  d.number("max_threads_per_block", c.max_threads_per_block, 32, 1024, "threads", "in one block");
  d.number("max_block_z", c.max_block_z, 1, 1024, "threads", "along a block's third axis");
  d.flag("independent_threads", c.independent_threads, "lanes that spin let the other lanes of their warp run");
  d.flag("uniform_path", c.uniform_path, "values that all lanes share have a pipe and registers of their own");
  d.flag("scalar_loads", c.scalar_loads, "read-only global loads from one address go through the constant cache");
  d.number("instruction_bytes", c.instruction_bytes, 4, 32, "bytes", "of one machine instruction");
  d.latency("guard_latency", c.guard_latency, "that a new predicate takes, beyond its pipe's latency, until it can guard an instruction");
  d.latency("forwarding_latency", c.forwarding_latency, "more for an integer or single result that is next used outside its own pipe");
  d.latency("branch_latency", c.branch_latency, "from a branch that is not taken to the next instruction", 1);
  d.latency("divergence_latency", c.divergence_latency, "from a branch that splits a warp, or a yield to other lanes, to the next instruction; it includes switching back");
  d.latency("barrier_latency", c.barrier_latency, "from the last arrival at a barrier to the next instruction", 1);
  d.rate("barrier_cycles", c.barrier_cycles, "cycles", "that a core takes to count one wave's arrival");
  d.latency("fence_latency", c.fence_latency, "of a fence beyond the block, after earlier accesses have finished");
}

void declare_pipes(Declarations& d, std::array<PipeConfig, kPipeCount>& pipes) {
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    std::vector<std::string> others{"none"};
    for (const std::string_view other : kPipeNames) {
      if (other != kPipeNames[pipe]) others.emplace_back(other);
    }
    d.section(fmt::format("pipes.{}", kPipeNames[pipe]));
    d.rate("lanes", pipes[pipe].lanes, "lanes", "in the whole core, divided among its schedulers");
    d.latency("latency", pipes[pipe].latency, "from issue until a dependent instruction, or a branch's target, can issue", 1);
    d.choice("shares", pipes[pipe].shares, std::move(others), "another pipe whose hardware each instruction occupies too");
  }
}

void declare_tensor_units(Declarations& d, TensorRates& rates, WarpgroupConfig& c) {
  d.section("tensor_rates");
  const auto rate = [&](const char* name, double& value) {
    d.number(name, value, 0, 64, "", "multiply-adds of this type in an `mma`, for each one of f16; 0: the `single` or `double` pipe's lanes do them");
  };
  rate("bf16", rates.bf16);
  rate("tf32", rates.tf32);
  rate("f64", rates.f64);
  rate("fp8", rates.fp8);
  rate("int8", rates.int8);
  rate("int4", rates.int4);
  rate("bit", rates.bit);
  d.section("warpgroup");
  d.flag("present", c.present, "the GPU has `wgmma` and `setmaxnreg`");
  d.rate("columns_per_cycle", c.columns_per_cycle, "columns", "of a `wgmma`'s N that a scheduler's tensor core does, for any type");
  d.rate("least_cycles", c.least_cycles, "cycles", "between one `wgmma` and the next on a tensor core");
  d.latency("latency", c.latency, "from the last column until the group can be complete");
  d.latency("shared_a_latency", c.shared_a_latency, "more, if A is in shared memory");
}

void declare_asynchronous_units(Declarations& d, MbarrierConfig& m, TmaConfig& t, BlockClusterConfig& c) {
  d.section("mbarrier");
  d.rate("cycles", m.cycles, "cycles", "for which one warp's instruction occupies the unit");
  d.latency("suspend_cycles", m.suspend_cycles, "for which a `try_wait` waits for its phase before it fails");
  d.rate("fence_cycles", m.fence_cycles, "cycles", "for which a fence between shared memory's proxies occupies the unit");
  d.latency("fence_latency", m.fence_latency, "of such a fence", 1);
  d.section("tma");
  d.number("queue", t.queue, 0, 4096, "copies", "that can wait in a core's tensor memory accelerator; 0: there is none");
  d.number("maps", t.maps, 1, 4096, "maps", "that it keeps at hand");
  d.latency("latency", t.latency, "from a copy's issue to its first request");
  d.rate("load_cycles", t.load_cycles, "cycles", "from the start of a load to that of the next copy, at least");
  d.rate("store_cycles", t.store_cycles, "cycles", "the same for a store");
  d.rate("map_cycles", t.map_cycles, "cycles", "to work out a box from its map");
  d.rate("request_cycles", t.request_cycles, "cycles", "for each request, which is one line of one row");
  d.rate("load_bytes_per_cycle", t.load_bytes_per_cycle, "bytes", "that come over the core's link and land in shared memory");
  d.rate("store_bytes_per_cycle", t.store_bytes_per_cycle, "bytes", "that a store reads from shared memory");
  d.rate("reduce_bytes_per_cycle", t.reduce_bytes_per_cycle, "bytes", "the same for a reduction");
  d.number("bank_cycles", t.bank_cycles, 0, 64, "cycles", "for which each line occupies the banks of shared memory");
  d.latency("read_latency", t.read_latency, "from a store's last read of shared memory until `wait_group.read` returns");
  d.latency("written_latency", t.written_latency, "from then until `wait_group` takes it as written");
  d.section("block_clusters");
  d.number("max_blocks", c.max_blocks, 0, 16, "blocks", "in one thread block cluster; 0: there are none");
  d.number("group_cores", c.group_cores, 1, 4096, "cores", "in each group that one cluster must lie in; the last size repeats");
  d.latency("latency", c.latency, "from one core to another", 2 * kLeastLinkLatency);
  d.rate("bytes_per_cycle", c.bytes_per_cycle, "bytes", "that leave a core for the others, in requests and responses together");
  d.rate("header_cycles", c.header_cycles, "cycles", "more, for each line that an access touches");
  d.latency("barrier_latency", c.barrier_latency, "from a block's last arrival at the cluster's barrier until the others know", 2 * kLeastLinkLatency);
  d.latency("release_latency", c.release_latency, "of the fence in an arrival that releases, after earlier accesses have finished");
  d.rate("release_cycles", c.release_cycles, "cycles", "between one such fence and the next in a core");
}

void declare_registers(Declarations& d, RegisterFileConfig& c) {
  d.section("registers");
  d.number("count", c.count, 1024, 1 << 20, "registers", "of 32 bits, in one core");
  d.number("max_per_thread", c.max_per_thread, 16, 1024, "registers", "beyond which the compiler spills");
  d.number("allocation_unit", c.allocation_unit, 1, 4096, "registers", "a wave's registers are rounded up to a multiple of this");
  d.number("banks", c.banks, 1, 8, "", "for each scheduler");
  d.number("reads_per_bank", c.reads_per_bank, 1, 8, "operands", "that a bank delivers in one cycle");
  d.number("collectors", c.collectors, 1, 16, "instructions", "of one scheduler that can be gathering operands at once");
  d.flag("operand_reuse", c.operand_reuse, "an operand that the previous instruction read in the same position needs no bank");
}

void declare_shared(Declarations& d, SharedMemoryConfig& c) {
  d.section("shared");
  d.number("sizes_kib", c.sizes_kib, 0, 16384, "KiB", "the sizes that a core's shared memory can have");
  d.number("default_kib", c.default_kib, 0, 16384, "KiB", "the least that is chosen for a workload that gives no hint");
  d.flag("unified_with_l1", c.unified_with_l1, "shared memory is carved out of `l1.size_kib`");
  d.number("max_per_block_kib", c.max_per_block_kib, 1, 16384, "KiB", "that one block may have");
  d.number("max_static_kib", c.max_static_kib, 1, 16384, "KiB", "that a kernel may declare, unless it is for `sm_90a`; more must be dynamic");
  d.number("allocation_unit", c.allocation_unit, 1, 65536, "bytes", "a block's share is rounded up to a multiple of this");
  d.number("reserved_per_block", c.reserved_per_block, 0, 65536, "bytes", "that the driver adds to each block");
  d.number("banks", c.banks, 1, 64, "", "a power of two");
  d.number("bank_bytes", c.bank_bytes, 4, 8, "bytes", "the width of a bank: 4 or 8");
  d.choice("bank_rule", c.bank_rule, Registry<BankRule>::names(), "which lanes can be served in one pass");
  d.latency("latency", c.latency, "of a load without conflicts, or of a shuffle", 1);
  d.rate("pass_cycles", c.pass_cycles, "cycles", "for which one pass occupies the banks");
  d.latency("replay_latency", c.replay_latency, "that each further pass adds to the latency, beyond its time in the banks");
  d.rate("atomic_pass_cycles", c.atomic_pass_cycles, "cycles", "for which one pass of an atomic occupies the banks");
  d.rate("shuffle_cycles", c.shuffle_cycles, "cycles", "for which one warp's shuffle occupies the unit");
}

void declare_load_store(Declarations& d, LoadStoreConfig& c) {
  d.section("load_store");
  d.choice("coalescing", c.coalescing, Registry<Coalescing>::names(), "which lanes share a request, and what it fetches");
  d.number("queue", c.queue, 1, 256, "instructions", "of each scheduler that can wait for the unit");
  d.latency("issue_cycles", c.issue_cycles, "between two instructions that one scheduler gives to the load/store, texture or constant unit", 1);
  d.latency("source_latency", c.source_latency, "from an instruction's turn in the unit until its source registers may be overwritten; 0: they are read at issue");
  d.number("stack_bytes", c.stack_bytes, 0, 16384, "bytes", "of local memory that each thread is given at least, if it uses any; so warps' frames lie apart, and unevenly on the slices");
  d.rate("instruction_cycles", c.instruction_cycles, "cycles", "the least time between two global or local instructions");
  d.latency("latency", c.latency, "that a global or local load takes beyond the caches", 1);
  d.number("max_outstanding", c.max_outstanding, 1, 65536, "requests", "of one unit that can wait for an answer, hits on pending lines included");
  d.latency("constant_replay_latency", c.constant_replay_latency, "that each further address adds to a load from constant memory");
  d.number("tag_banks", c.tag_banks, 1, 32, "", "lines that can be looked up in one cycle, if they lie in different banks; a power of two");
  d.flag("banked_data", c.banked_data, "global accesses meet the same bank conflicts as shared ones");
  d.rate("return_bytes_per_cycle", c.return_bytes_per_cycle, "bytes", "between the unit and the registers");
  d.latency("texture_latency", c.texture_latency, "that a texture fetch takes beyond the caches", 1);
  d.rate("texture_lanes", c.texture_lanes, "lanes", "that the texture unit samples in one cycle");
  d.flag("read_only_through_texture", c.read_only_through_texture, "`ld.global.nc` goes through the texture cache");
}

void declare_cache(Declarations& d, Level level, CacheConfig& c) {
  const bool is_first = level < Level::ClusterConstant, is_memory_side = level == Level::L2 || level == Level::L3;
  const bool is_for_rops = level >= Level::Colour;
  d.section(name_of(level));
  d.number("size_kib", c.size_kib, level == Level::L2 ? 1 : 0, is_memory_side ? 1 << 20 : 1 << 14, "KiB",
           is_memory_side ? "of the whole level" : "of one instance; 0 if there is none");
  d.number("line_bytes", c.line_bytes, kSectorBytes, kMaxLineBytes, "bytes", "that one tag covers: 32, 64 or 128");
  d.number("sector_bytes", c.sector_bytes, kSectorBytes, kMaxLineBytes, "bytes", "the part of a line that is fetched on its own");
  d.number("ways", c.ways, 1, 64, "lines", "in one set");
  if (is_first) d.number("shared_by", c.shared_by, 1, 4, "cores", "that use one instance");
  if (level != Level::Instruction) d.latency("latency", c.latency, "that this cache adds to a request");
  d.number("miss_registers", c.miss_registers, 1, 65536, "requests", "the MSHRs: fills that one instance can have outstanding");
  if (!is_memory_side && !is_for_rops) d.number("prefetch_lines", c.prefetch_lines, 0, 64, "lines", "that are fetched after each miss, and after the first use of a line so fetched");
  d.rate("requests_per_cycle", c.requests_per_cycle, "requests", "for one instance");
  d.rate("read_bytes_per_cycle", c.read_bytes_per_cycle, "bytes", "for one instance");
  d.choice("replacement", c.replacement, Registry<Replacement>::names(), "which line a full set gives up");
  d.choice("indexing", c.indexing, Registry<Indexing>::names(), "which set a line belongs to");
  const bool takes_writes = level == Level::L1 || (level >= Level::Mid && level != Level::Attribute);
  if (takes_writes) d.rate("write_bytes_per_cycle", c.write_bytes_per_cycle, "bytes", "for one instance");
  if (is_for_rops) return;  // they write back, when a line is replaced or a barrier says so
  if (takes_writes) {
    d.choice("write_policy", c.write_policy, {"through", is_memory_side ? "back" : "evict"},
             is_memory_side ? "whether a write is passed on at once, or when its line leaves" : "whether a write, on its way to the L2, updates its line or drops it");
    d.flag("write_allocate", c.write_allocate, "a write that misses takes a line");
  }
  std::vector<std::string> actions{"keep", "invalidate"};
  if (is_memory_side) actions.emplace_back("write_back");
  d.choice("between_launches", c.between_launches, std::move(actions), "what is done before each launch; dirty bytes are never lost");
}

void declare_l2(Declarations& d, L2Config& c) {
  declare_cache(d, Level::L2, c);
  d.number("fetch_bytes", c.fetch_bytes, kSectorBytes, kMaxLineBytes, "bytes", "that a miss fetches at least, aligned");
  d.flag("fill_on_write", c.fill_on_write, "a write to part of a sector fetches the rest");
  d.flag("fill_on_write_back", c.fill_on_write_back, "a sector that is still only partly written reads the rest when it is written back");
  d.number("dirty_ways", c.dirty_ways, 1, 64, "lines", "of one set that can be dirty; one more has another written back early, which stays in the cache");
  d.number("partial_ways", c.partial_ways, 1, 64, "lines", "likewise, for lines with a sector that is only partly written");
  d.latency("write_queue_cycles", c.write_queue_cycles, "of writing, at `write_bytes_per_cycle`, that can wait while reads go on; a write then holds the slice only as long as a read would. 0 if there is no such queue");
  d.flag("caches_transfers", c.caches_transfers, "the host's copies and sets pass through it, and leave their lines there");
  d.number("slices", c.slices, 1, 512, "", "a multiple of `dram.channels`");
  d.number("interleave_bytes", c.interleave_bytes, kMaxLineBytes, 1 << 20, "bytes", "of consecutive addresses in one slice; a power of two");
  d.number("stripe_slices", c.stripe_slices, 1, 256, "slices", "that one stripe of addresses lies on: a power of two, which is halved until it divides a partition's slices; 1 for no stripes");
  d.number("stripe_bytes", c.stripe_bytes, kMaxLineBytes, 1 << 24, "bytes", "of consecutive addresses in one stripe; a power of two");
  d.choice("slice_indexing", c.slice_indexing, Registry<Indexing>::names(), "which slice an address belongs to");
  d.number("partitions", c.partitions, 1, 2, "", "with two, each serves half of the clusters and keeps copies of the other's lines");
  d.latency("partition_latency", c.partition_latency, "from one partition to the other, each way", kLeastLinkLatency);
  d.rate("partition_bytes_per_cycle", c.partition_bytes_per_cycle, "bytes", "between the partitions, for one slice and direction");
  d.number("partition_credits", c.partition_credits, 1, 65536, "requests", "that one slice can have unanswered in the other partition");
  d.flag("writes_make_copies", c.writes_make_copies, "a write of whole sectors leaves a copy in the writer's partition, on its way to the other");
  d.number("rewrite_cycles", c.rewrite_cycles, 0, kMostCycles, "cycles", "more of a slice's time for a write to a line whose last write is still crossing to the other partition");
  d.rate("atomic_cycles", c.atomic_cycles, "cycles", "between two updates of one sector; lanes with the same word take turns");
  d.number("partial_write_cycles", c.partial_write_cycles, 0, kMostCycles, "cycles", "more of the home slice's time for a write, or an atomic of several lanes, that covers part of a sector: the line is read first, to renew its check bits");
  d.number("partial_sector_cycles", c.partial_sector_cycles, 0, kMostCycles, "cycles", "more again for each sector, after the first, that such a write covers in part and that the slice already has bytes of");
  d.flag("texture_only", c.texture_only, "global and local accesses bypass it");
  d.choice("prefetcher", c.prefetcher, none_or_names<Prefetcher>(), "watches the reads that leave on each `core_link`, and has lines fetched into the L2");
}

void declare_link(Declarations& d, const char* name, LinkConfig& c) {
  d.section(name);
  d.latency("latency", c.latency, "each way", kLeastLinkLatency);
  d.rate("request_bytes_per_cycle", c.request_bytes_per_cycle, "bytes", "towards memory, for one port");
  d.number("read_request_bytes", c.read_request_bytes, 1, kMaxLineBytes, "bytes", "that a read takes of those; a write or an atomic takes its sectors");
  d.number("mask_bytes", c.mask_bytes, 0, kMaxLineBytes, "bytes", "more for a write, or an atomic of several lanes, that covers part of a sector");
  d.rate("response_bytes_per_cycle", c.response_bytes_per_cycle, "bytes", "towards the cores, for one port");
}

void declare_tlb(Declarations& d, const char* name, TlbConfig& c) {
  d.section(name);
  d.number("entries", c.entries, 0, 65536, "pages", "0 if there is none; fully associative up to 32, and 32-way beyond");
  d.number("page_kib", c.page_kib, 4, 1 << 20, "KiB", "that one entry covers; a power of two");
  d.latency("miss_latency", c.miss_latency, "that a miss adds");
}

void declare_dram(Declarations& d, DramConfig& c) {
  d.section("dram");
  d.number("size_mib", c.size_mib, 1, 256 << 10, "MiB", "of all channels together: what buffers and variables can take");
  d.number("channels", c.channels, 1, 512, "", "each has its own queue, banks and bus");
  d.number("gigabytes_per_second", c.gigabytes_per_second, 1, 1e6, "GB/s", "the peak of all channels together");
  d.number("burst_bytes", c.burst_bytes, kSectorBytes, kMaxLineBytes, "bytes", "the least that the bus moves");
  d.number("banks", c.banks, 1, 256, "", "in one channel");
  d.number("row_bytes", c.row_bytes, kMaxLineBytes, 1 << 20, "bytes", "in a bank's row buffer; a power of two");
  d.number("queue", c.queue, 1, 1024, "requests", "that a channel chooses among");
  d.choice("scheduler", c.scheduler, Registry<DramScheduler>::names(), "which request goes next");
  d.latency("latency", c.latency, "of a read from an open row, controller included");
  d.number("activate_ns", c.activate_ns, 0, 1e4, "ns", "to open a row (tRCD)");
  d.number("precharge_ns", c.precharge_ns, 0, 1e4, "ns", "to close one (tRP)");
  d.number("row_cycle_ns", c.row_cycle_ns, 0, 1e4, "ns", "between opening two rows of one bank (tRC)");
  d.number("turnaround_ns", c.turnaround_ns, 0, 1e4, "ns", "that the bus rests between reads and writes");
  d.number("refresh_interval_ns", c.refresh_interval_ns, 100, 1e9, "ns", "between refreshes (tREFI)");
  d.number("refresh_ns", c.refresh_ns, 0, 1e4, "ns", "for which a refresh stops the channel (tRFC)");
}

void declare_host(Declarations& d, HostConfig& c) {
  d.section("host");
  d.number("bus_gigabytes_per_second", c.bus_gigabytes_per_second, 0.1, 1e4, "GB/s", "that the bus sustains in each direction");
  d.number("pageable_gigabytes_per_second", c.pageable_gigabytes_per_second, 0.1, 1e4, "GB/s", "at which the driver stages memory that is not pinned");
  d.number("bus_latency_ns", c.bus_latency_ns, 0, 1e5, "ns", "that a kernel's access to pinned memory takes beyond the crossbar");
  d.number("copy_engines", c.copy_engines, 1, 2, "", "for the bus; with two, each direction has its own");
  d.number("copy_latency_ns", c.copy_latency_ns, 0, 1e7, "ns", "that a copy or a set takes beyond its bytes");
  d.number("submit_ns", c.submit_ns, 0, 1e7, "ns", "that a call takes to submit a kernel, a copy or a set");
  d.number("event_ns", c.event_ns, 0, 1e7, "ns", "that a call takes to record or query an event");
}

void declare_memory_side(Declarations& d, GpuConfig& c) {
  declare_link(d, "crossbar", c.crossbar);
  d.latency("latency_spread", c.crossbar.latency_spread, "in the `crossbar` topology, that a trip to the farthest slice of a partition takes beyond one to the nearest; the rest lie evenly between");
  d.choice("arbitration", c.crossbar.arbitration, {"oldest", "round_robin"}, "which cluster's request a busy slice takes next");
  d.number("merge_limit", c.crossbar.merge_limit, 1, 1024, "reads", "of the same sectors that a slice can serve as one");
  d.flag("multicast", c.crossbar.multicast, "reads of different cores that were merged share one response through their cluster's port");
  d.number("merge_cores", c.crossbar.merge_cores, 1, 1024, "cores", "of one cluster, whose reads can be merged with each other");
  d.latency("merge_cycles", c.crossbar.merge_cycles, "after a slice has taken a read, for which others can still join it");
  d.latency("merge_pause_cycles", c.crossbar.merge_pause_cycles, "for which a line's reads do not merge, after one has asked for other sectors than those before it");
  d.number("merged_read_cycles", c.crossbar.merged_read_cycles, 0, kMostCycles, "cycles", "of the slice's time for a read that has joined another");
  declare_l2(d, c.l2);
  declare_cache(d, Level::L3, c.l3);
  d.section("gds");
  d.number("size_kib", c.gds.size_kib, 0, 16384, "KiB", "0 if there is none");
  d.latency("latency", c.gds.latency, "beyond the crossbar");
  d.rate("lanes", c.gds.lanes, "lanes", "served in one cycle");
  d.section("ideal");
  d.number("conflict_free_lines", c.ideal.conflict_free_lines, 1, 1e9, "", "their accesses to shared memory take the fewest passes that their width allows");
  d.number("coalesced_lines", c.ideal.coalesced_lines, 1, 1e9, "", "the lanes of their global loads and stores are moved to neighbouring addresses in the same buffer, which makes the values wrong");
  d.section("cpu");
  d.number("gigabytes_per_second", c.cpu.gigabytes_per_second, 0, 1e4, "GB/s", "that it asks for, in random lines; 0 if there is none");
  d.number("footprint_kib", c.cpu.footprint_kib, 64, 1 << 20, "KiB", "that it reads");
  declare_dram(d, c.dram);
}

void declare_graphics(Declarations& d, GpuConfig& c) {
  d.section("vertex");
  d.number("fifo", c.vertex.fifo, 0, 1024, "vertices", "the latest of a batch, which a triangle can use without their being shaded again");
  d.number("batch_vertices", c.vertex.batch_vertices, 0, 65536, "vertices", "a batch ends before a triangle that would take it beyond this; 0 for no limit");
  d.number("batch_triangles", c.vertex.batch_triangles, 0, 65536, "triangles", "in one batch; 0 for no limit");
  d.number("queue", c.vertex.queue, 1, 1 << 20, "triangles", "that can wait for their vertices to be shaded");
  declare_cache(d, Level::Attribute, c.attribute);
  d.section("raster");
  d.number("units", c.raster.units, 1, 64, "", "in immediate mode; a tile-based GPU has one for each core");
  d.rate("triangles_per_cycle", c.raster.triangles_per_cycle, "triangles", "for one rasteriser");
  d.rate("pixels_per_cycle", c.raster.pixels_per_cycle, "pixels", "for one rasteriser, in whole quads");
  d.flag("early_depth", c.raster.early_depth, "depth is tested before the fragment shader, where that gives the same result");
  d.flag("coarse_depth", c.raster.coarse_depth, "the farthest depth of each 8 x 8 pixels is kept on chip, for the early test");
  d.section("rop");
  d.number("units", c.rop.units, 1, 64, "", "in immediate mode; a tile-based GPU has one for each core");
  d.rate("pixels_per_cycle", c.rop.pixels_per_cycle, "pixels", "that one back end blends, and that it tests, in whole quads");
  d.number("queue", c.rop.queue, 1, 65536, "quads", "that can wait for their pixels, in each of a back end's steps");
  d.flag("around_l2", c.rop.around_l2, "pixels go to and from DRAM around the L2, whose copies of them go stale");
  d.flag("flushes_after_pass", c.rop.flushes_after_pass, "the colour and depth caches are written back after every pass, whatever its barrier");
  declare_cache(d, Level::Colour, c.colour);
  declare_cache(d, Level::Depth, c.depth);
  d.section("tile");
  d.number("side", c.tile.side, 8, 256, "pixels", "of a tile, and of the smallest bins; a power of two");
  d.number("bits_per_pixel", c.tile.bits_per_pixel, 32, 1024, "bits", "of colour; for more, the tile is halved, down to 8 x 8");
  d.number("memory_kib", c.tile.memory_kib, 1, 1024, "KiB", "for colour, in each core: it limits the tiles in progress");
  d.rate("triangles_per_cycle", c.tile.triangles_per_cycle, "triangles", "that the tiler takes");
}

void declare_energy(Declarations& d, EnergyConfig& c) {
  d.section("energy");
  d.number("idle_watts", c.idle_watts, 0, 1e5, "W", "of the whole board, which gives `static_joules`; 0 to report no energy at all");
  for (size_t unit = 0; unit < kEnergyUnitCount; ++unit) {
    const std::string name = fmt::format("{}_pj", energy_units()[unit].name), meaning = fmt::format("for each {}", energy_units()[unit].event);
    d.number(name.c_str(), c.picojoules[unit], 0, 1e9, "pJ", meaning.c_str());
  }
}

}  // namespace

std::vector<Setting> settings_of(GpuConfig& c) {
  Declarations d;
  d.choice("name", c.name, {}, "what results call this GPU");
  d.choice("description", c.description, {}, "one line for `warpline gpus`");
  d.number("compute_capability", c.compute_capability, 1, 99, "", "what the CUDA runtime reports to programs; any GPU accepts any PTX");
  d.number("clock_mhz", c.clock_mhz, 1, 20'000, "MHz", "of the cores; every `cycles` here is of this clock");
  d.number("cores", c.cores, 1, 1024, "", "streaming multiprocessors, or compute units");
  d.number("clusters", c.clusters, 1, 64, "", "groups of cores, each with one port on the crossbar");
  d.choice("interconnect", c.interconnect, Registry<Interconnect>::names(), "the topology between the clusters' ports and the L2's slices");
  d.choice("renderer", c.renderer, {"none", "immediate", "tiled"}, "how it draws; with `none` it refuses a pass");
  declare_dispatch(d, c.dispatch);
  declare_core(d, c.core);
  declare_pipes(d, c.pipes);
  declare_registers(d, c.registers);
  declare_shared(d, c.shared);
  declare_tensor_units(d, c.tensor_rates, c.warpgroup);
  declare_asynchronous_units(d, c.mbarrier, c.tma, c.block_clusters);
  declare_load_store(d, c.load_store);
  declare_cache(d, Level::L1, c.l1);
  d.number("reserved_kib", c.l1.reserved_kib, 0, 1 << 14, "KiB", "of `size_kib` that never holds lines");
  d.flag("caches_global_loads", c.l1.caches_global_loads, "a global load that names no cache operator is `.ca`, not `.cg`");
  d.flag("local_write_back", c.l1.local_write_back, "local stores stay here until their line leaves");
  d.number("capacity_kib", c.l1.capacity_kib, 0, 1 << 14, "KiB", "that its lines take, whatever shared memory does; 0 for what shared memory and `reserved_kib` leave of `size_kib`");
  d.choice("bypass", c.l1.bypass, none_or_names<Bypass>(), "which of the requests that could be cached take no line");
  d.choice("prefetcher", c.l1.prefetcher, none_or_names<Prefetcher>(), "which lines are fetched before they are read, besides `prefetch_lines`");
  declare_cache(d, Level::Texture, c.texture);
  declare_cache(d, Level::Constant, c.constant);
  declare_cache(d, Level::Instruction, c.instruction);
  declare_link(d, "core_link", c.core_link);
  d.number("max_outstanding", c.core_link.max_outstanding, 1, 65536, "requests", "that one port can have unanswered; this bounds every queue up to the L2");
  d.number("store_buffer_lines", c.core_link.store_buffer_lines, 0, 256, "lines", "in which weak stores of whole words wait before the link, and merge; 0 if there is no such buffer");
  d.latency("store_buffer_cycles", c.core_link.store_buffer_cycles, "for which a line waits there after its latest store", 1);
  declare_cache(d, Level::ClusterConstant, c.cluster_constant);
  declare_cache(d, Level::Mid, c.mid);
  d.flag("merges_misses", c.mid.merges_misses, "a read of sectors that are on their way waits for them, and does not go to the L2 itself");
  declare_tlb(d, "tlb1", c.tlb1);
  declare_tlb(d, "tlb2", c.tlb2);
  declare_memory_side(d, c);
  declare_host(d, c.host);
  declare_graphics(d, c);
  declare_energy(d, c.energy);
  add_policy_settings(d.all, c);
  return std::move(d.all);
}

std::string_view section_meaning(std::string_view section) {
  static const std::map<std::string_view, std::string_view> meanings{
      {"dispatch", "The dispatcher hands blocks to the cores."},
      {"core", "A core's schedulers and limits."},
      {"pipes", "The execution pipes. `tensor` counts 32 lanes for each 128 multiply-adds of `f16`."},
      {"registers", "The register file."},
      {"shared", "Shared memory (the LDS)."},
      {"load_store", "The load/store and texture units."},
      {"l1", "The first data cache. It is not coherent."},
      {"texture", "A separate texture cache. Without one, textures are read through the L1."},
      {"constant", "The constant, or scalar, cache."},
      {"instruction", "The instruction cache. Without one, fetching costs nothing."},
      {"core_link", "The path from the cores that share first-level caches to their cluster."},
      {"cluster_constant", "A cluster's second level for constants and instructions."},
      {"mid", "A cluster's mid-level cache. It is not coherent."},
      {"tlb1", "The first TLB: one for each `core_link`, consulted by requests on their way to the crossbar."},
      {"tlb2", "The second TLB: one for each cluster."},
      {"crossbar", "Joins the clusters to the L2's slices, in any `interconnect`. Its rates are those of one cluster's port."},
      {"l2", "The cache that all cores agree on, and where atomics execute. An instance is a slice."},
      {"l3", "A memory-side cache. An instance is the part before one DRAM channel."},
      {"gds", "The global data share."},
      {"ideal", "Lines of the PTX to time as if they were better written, as `--advise` does."},
      {"cpu", "A CPU that shares the L3, or else the DRAM."},
      {"host", "The host's calls and the bus, which whole programs meet."},
      {"dram", "The DRAM channels."},
      {"vertex", "The reuse of shaded vertices. Nothing is shared between batches."},
      {"attribute", "A read-only cache for indices and vertex attributes. Without one, the vertex shader loads its attributes."},
      {"raster", "The rasterisers."},
      {"rop", "The render back ends, which test depth and blend."},
      {"colour", "A back end's colour cache, in immediate mode. It writes back, and is not coherent."},
      {"depth", "A back end's depth cache, likewise."},
      {"tile", "The tiler and the tile memory, if the `renderer` is `tiled`."},
      {"energy", "The [energy](energy.md) of each kind of event, beyond that of an idle board."},
  };
  const auto found = meanings.find(section);
  if (found != meanings.end()) return found->second;
  const auto next = declared_policy_settings().lower_bound(fmt::format("{}.", section));
  return next != declared_policy_settings().end() && next->first.starts_with(fmt::format("{}.", section)) ? kPolicySection : "";
}
// clang-format on

}  // namespace warpline::arch
