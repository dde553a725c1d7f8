// Every counter, declared once. Each is a sum over the GPU for one launch.
#pragma once

#include <boost/container/static_vector.hpp>
#include <map>
#include <string>
#include <vector>

#include "arch/config.h"

namespace warpline::arch {

// clang-format off
#define WARPLINE_COUNTERS(X) \
  X(PtxWarpInstructions, "core.ptx_warp_instructions", "instructions", "PTX instructions executed, one for each warp, whatever the mask or guard") \
  X(WarpInstructions, "core.warp_instructions", "instructions", "machine instructions issued, one for each wave") \
  X(ThreadInstructions, "core.thread_instructions", "instructions", "machine instructions, one for each active lane") \
  X(SingleOperations, "core.single_operations", "operations", "f32 additions and multiplications by active lanes; a fused one counts twice") \
  X(DoubleOperations, "core.double_operations", "operations", "the same for f64") \
  X(Blocks, "core.blocks", "blocks", "blocks that ran") \
  X(WarpCycles, "core.warp_cycles", "cycles", "the time for which each warp was resident") \
  X(RegisterReads, "registers.reads", "reads", "operands read from the register banks, one for each wave") \
  X(RegisterConflicts, "registers.conflict_cycles", "cycles", "delay from operands that met in one bank") \
  X(GlobalLoadRequests, "l1.global_load_requests", "instructions", "global loads, cached or not") \
  X(GlobalLoadSectors, "l1.global_load_sectors", "sectors", "asked for by global loads") \
  X(GlobalLoadSectorHits, "l1.global_load_sector_hits", "sectors", "those found in the L1, or already on their way to it") \
  X(GlobalLoadBytes, "l1.global_load_bytes", "bytes", "the distinct bytes that each global load used") \
  X(GlobalLoadLatency, "l1.global_load_latency_cycles", "cycles", "from the issue of each global load until its result is ready") \
  X(GlobalStoreRequests, "l1.global_store_requests", "instructions", "global stores") \
  X(GlobalStoreSectors, "l1.global_store_sectors", "sectors", "written by global stores") \
  X(GlobalAtomicSectors, "l1.global_atomic_sectors", "sectors", "touched by global atomics") \
  X(LocalLoadSectors, "l1.local_load_sectors", "sectors", "read from local memory: spills, arrays and the stack") \
  X(LocalStoreSectors, "l1.local_store_sectors", "sectors", "written to local memory") \
  X(AsyncCopySectors, "l1.async_copy_sectors", "sectors", "copied to shared memory by cp.async") \
  X(Fences, "l1.fences", "instructions", "fences and acquires that invalidated the L1") \
  X(TextureRequests, "texture.requests", "instructions", "texture fetches") \
  X(Texels, "texture.texels", "texels", "read by texture fetches: four for a bilinear sample") \
  X(TexelMisses, "texture.texel_misses", "texels", "texels that had to be fetched into the first cache, each counted once") \
  X(ScalarLoads, "constant.scalar_loads", "instructions", "uniform global loads that took the scalar path") \
  X(SharedLoads, "shared.load_requests", "instructions", "loads from shared memory") \
  X(SharedStores, "shared.store_requests", "instructions", "stores to shared memory") \
  X(SharedLoadWavefronts, "shared.load_wavefronts", "passes", "through the banks, for loads") \
  X(SharedStoreWavefronts, "shared.store_wavefronts", "passes", "through the banks, for stores") \
  X(SharedAtomicWavefronts, "shared.atomic_wavefronts", "passes", "through the banks, for atomics") \
  X(SharedConflicts, "shared.bank_conflicts", "passes", "those beyond the fewest that accesses of their width need") \
  X(MergedStoreSectors, "core_link.merged_store_sectors", "sectors", "stored again while they were in the store buffer") \
  X(WarpgroupProducts, "warpgroup.products", "instructions", "wgmma, one for each warp") \
  X(WarpgroupOperandBytes, "warpgroup.operand_bytes", "bytes", "that those read from shared memory") \
  X(MbarrierOperations, "mbarrier.operations", "instructions", "arrivals at and tests of a block's own mbarriers") \
  X(TmaCopies, "tma.copies", "copies", "bulk copies and prefetches, one for each lane") \
  X(TmaRequests, "tma.requests", "requests", "that those sent towards the L2") \
  X(TmaLoadBytes, "tma.load_bytes", "bytes", "read from global memory; a multicast counts once") \
  X(TmaStoreBytes, "tma.store_bytes", "bytes", "written or reduced to global memory") \
  X(TmaMapMisses, "tma.map_misses", "maps", "tensor maps that had to be fetched") \
  X(ClusterAccesses, "block_clusters.accesses", "instructions", "to the shared memory of other blocks") \
  X(ClusterBytes, "block_clusters.bytes", "bytes", "of data sent from core to core") \
  X(Tlb1Lookups, "tlb1.lookups", "requests", "translated on their way to the crossbar") \
  X(Tlb1Misses, "tlb1.misses", "requests", "that missed the first TLB") \
  X(Tlb2Misses, "tlb2.misses", "requests", "that missed the second TLB") \
  X(CrossbarRequests, "crossbar.requests", "requests", "sent from the clusters to the memory side") \
  X(CrossbarRequestBytes, "crossbar.request_bytes", "bytes", "of data sent to the memory side") \
  X(CrossbarResponseBytes, "crossbar.response_bytes", "bytes", "of data sent back") \
  X(MergedSectors, "crossbar.merged_sectors", "sectors", "reads answered together with an earlier one") \
  X(PeerInvalidations, "l2.peer_invalidations", "lines", "copies in the other partition that were told to go") \
  X(DataShareRequests, "gds.requests", "requests", "served by the global data share") \
  X(HostBytes, "host.bytes", "bytes", "of pinned memory that kernels moved over the bus") \
  X(CpuRequests, "cpu.requests", "requests", "made by the CPU to the shared last level") \
  X(Triangles, "vertex.triangles", "triangles", "that draws submitted") \
  X(VerticesShaded, "vertex.shaded", "vertices", "runs of the vertex shader") \
  X(VertexWaves, "vertex.waves", "waves", "that those took") \
  X(CulledTriangles, "raster.culled_triangles", "triangles", "that faced away, or lay out of view or between pixels") \
  X(Fragments, "raster.fragments", "fragments", "pixels that a triangle covered") \
  X(CoarseRejected, "raster.coarse_rejected", "fragments", "of those, the ones hidden by the coarse depth of their block") \
  X(FragmentsShaded, "raster.shaded_fragments", "fragments", "that reached the fragment shader") \
  X(QuadsShaded, "raster.shaded_quads", "quads", "that held those; each takes four lanes") \
  X(EarlyRejected, "rop.early_rejected", "fragments", "that failed the depth test before the shader") \
  X(LateRejected, "rop.late_rejected", "fragments", "that failed it after the shader") \
  X(FragmentsWritten, "rop.written_fragments", "fragments", "written or blended, once for each colour target") \
  X(BinBytesWritten, "tile.bin_write_bytes", "bytes", "of vertices and lists that the tiler wrote") \
  X(BinBytesRead, "tile.bin_read_bytes", "bytes", "of those that tiles read back") \
  X(Tiles, "tile.tiles", "tiles", "that were drawn") \
  X(TileLoadBytes, "tile.load_bytes", "bytes", "read into tile memory by `load: load`") \
  X(TileStoreBytes, "tile.store_bytes", "bytes", "written from tile memory by `store: store`") \
  X(DramReadBytes, "dram.read_bytes", "bytes", "read from DRAM") \
  X(DramWriteBytes, "dram.write_bytes", "bytes", "written to DRAM; lines still dirty at the end are not counted") \
  X(DramRowHits, "dram.row_hits", "requests", "that found their row open") \
  X(DramRowMisses, "dram.row_misses", "requests", "that had to open it")

// Each cache level has these. From the mid-level on, the first three leave out instructions, constants, the CPU and
// the other partition.
#define WARPLINE_CACHE_COUNTERS(X) \
  X(ReadSectors, "read_sectors", "sectors", "asked for") \
  X(ReadHits, "read_sector_hits", "sectors", "those that were present, or already on their way") \
  X(WriteSectors, "write_sectors", "sectors", "written") \
  X(OtherSectors, "other_sectors", "sectors", "read or written for instructions, constants, draws' fixed units, the CPU or the other partition") \
  X(AtomicSectors, "atomic_sectors", "sectors", "updated by atomics executed here") \
  X(BypassSectors, "bypass_sectors", "sectors", "of the reads, those that went around this cache") \
  X(FillSectors, "fill_sectors", "sectors", "fetched from the next level") \
  X(WriteBackSectors, "write_back_sectors", "sectors", "dirty ones sent to the next level") \
  X(Evictions, "evictions", "lines", "replaced to make room") \
  X(PresentSectors, "present_sectors", "sectors", "of the read hits, those that were present") \
  X(MergedMissSectors, "merged_miss_sectors", "sectors", "of the read hits, those that joined an earlier miss") \
  X(MshrStalls, "mshr_stall_cycles", "cycles", "in which a request was held up for lack of an MSHR") \
  X(WayStalls, "way_stall_cycles", "cycles", "in which one was held up because every line of its set awaited a fill") \
  X(Prefetches, "prefetches", "lines", "fetched by a prefetcher") \
  X(UsefulPrefetches, "useful_prefetches", "lines", "of those, the ones that a read then found") \
  X(LatePrefetches, "late_prefetches", "lines", "of the useful ones, those that had not arrived yet")

// The time for which the instances of a unit were occupied. Each pipe and each cache level has such a counter too.
#define WARPLINE_BUSY_UNITS(X) \
  X(RegisterBanks, "registers.busy_cycles", "the register banks, each counted by itself") \
  X(SharedBanks, "shared.busy_cycles", "the banks of shared memory, which a unified L1 uses too") \
  X(LoadStoreUnit, "load_store.busy_cycles", "the load/store unit") \
  X(TextureUnit, "load_store.texture_busy_cycles", "the texture unit") \
  X(ConstantUnit, "load_store.constant_busy_cycles", "the unit for loads from constant memory") \
  X(BarrierUnit, "core.barrier_busy_cycles", "the unit that counts arrivals at barriers") \
  X(MbarrierUnit, "mbarrier.busy_cycles", "the unit that updates and tests mbarriers") \
  X(Tma, "tma.busy_cycles", "the tensor memory accelerator, making requests") \
  X(ClusterPort, "block_clusters.busy_cycles", "the wires from a core to the others of its cluster") \
  X(WarpLauncher, "core.launch_busy_cycles", "the unit that starts warps") \
  X(Dispatcher, "dispatch.busy_cycles", "the dispatcher") \
  X(LinkRequests, "core_link.request_busy_cycles", "the wires towards memory") \
  X(LinkResponses, "core_link.response_busy_cycles", "the wires towards the cores") \
  X(CrossbarRequests, "crossbar.request_busy_cycles", "the clusters' ports towards memory") \
  X(CrossbarResponses, "crossbar.response_busy_cycles", "the clusters' ports towards the cores") \
  X(PartitionLinks, "l2.partition_busy_cycles", "the wires between the partitions, each direction by itself") \
  X(AtomicLines, "l2.atomic_busy_cycles", "lines that atomics were updating, each line by itself") \
  X(DataShare, "gds.busy_cycles", "the banks of the global data share") \
  X(Assembler, "vertex.busy_cycles", "the unit that sets up triangles, or the tiler") \
  X(Rasterisers, "raster.busy_cycles", "the rasterisers") \
  X(DepthUnits, "rop.depth_busy_cycles", "the back ends' depth tests") \
  X(ColourUnits, "rop.colour_busy_cycles", "the back ends' blenders") \
  X(HostBus, "host.busy_cycles", "the bus to the host, in either direction") \
  X(DramBus, "dram.busy_cycles", "the channels' buses, with refresh")

// Every cycle of every scheduler is counted under exactly one of these. A cycle without an issue takes the reason that
// held up the wave which issued next.
#define WARPLINE_STALLS(X) \
  X(Issued, "issued", "an instruction was issued") \
  X(Dependency, "dependency", "waiting for the result of arithmetic") \
  X(Memory, "memory", "waiting for a global, local or texture load") \
  X(SharedMemory, "shared_memory", "waiting for shared memory or a shuffle") \
  X(Constant, "constant", "waiting for constant memory") \
  X(Pipe, "pipe_busy", "the execution pipe was busy") \
  X(RegisterBanks, "register_banks", "operands were still being collected") \
  X(MemoryQueue, "memory_queue", "the queue to the load/store unit was full") \
  X(Barrier, "barrier", "waiting for other warps") \
  X(Fence, "fence", "waiting for earlier accesses to finish") \
  X(Branch, "branch", "a taken branch was being resolved") \
  X(Fetch, "fetch", "waiting for the instruction cache") \
  X(Sleep, "sleep", "in nanosleep") \
  X(Mbarrier, "mbarrier", "waiting for an mbarrier: for a bulk copy's bytes, or for other warps") \
  X(Warpgroup, "warpgroup", "waiting for a group of wgmma") \
  X(BulkCopy, "bulk_copy", "waiting for a group of bulk stores") \
  X(Throttled, "throttled", "a wave could have issued, but the scheduling policy held it back") \
  X(Idle, "idle", "the scheduler had no wave with anything left to issue")
// clang-format on

#define WARPLINE_ENUMERATOR(id, ...) id,
enum class Counter : u8 { WARPLINE_COUNTERS(WARPLINE_ENUMERATOR) Count };
enum class CacheCounter : u8 { WARPLINE_CACHE_COUNTERS(WARPLINE_ENUMERATOR) Count };
enum class Stall : u8 { WARPLINE_STALLS(WARPLINE_ENUMERATOR) Count };
enum class Busy : u8 { WARPLINE_BUSY_UNITS(WARPLINE_ENUMERATOR) FirstPipe };
#undef WARPLINE_ENUMERATOR
constexpr size_t kStallCount = static_cast<size_t>(Stall::Count);

constexpr Busy busy_pipe(size_t pipe) { return static_cast<Busy>(static_cast<size_t>(Busy::FirstPipe) + pipe); }
constexpr Busy busy_cache(Level level) { return busy_pipe(kPipeCount + static_cast<size_t>(level)); }
constexpr size_t kBusyCount = static_cast<size_t>(Busy::FirstPipe) + kPipeCount + kLevelCount;
constexpr size_t kMaxPolicyCounters = 128;

struct CounterInfo {
  std::string name, unit, meaning;
};

// In the order of Counters::values. Those that policies have declared come last.
const std::vector<CounterInfo>& counter_table();
// Their places in that table.
const std::map<std::string, size_t>& counters_by_name();
// For PolicyCounter. Returns its place in the table.
size_t declare_counter(CounterInfo info);
std::string_view name_of(Stall stall);

struct Counters {
  static constexpr size_t index_of(Counter counter) { return static_cast<size_t>(counter); }
  static constexpr size_t index_of(Stall stall) {
    return static_cast<size_t>(Counter::Count) + static_cast<size_t>(stall);
  }
  // The instructions issued to a unit.
  static constexpr size_t index_of(isa::Unit unit) { return index_of(Stall::Count) + static_cast<size_t>(unit); }
  static constexpr size_t index_of(Busy unit) {
    return index_of(Stall::Count) + isa::kUnitCount + static_cast<size_t>(unit);
  }
  static constexpr size_t index_of(Level level, CacheCounter counter) {
    return index_of(Busy{}) + kBusyCount + static_cast<size_t>(level) * static_cast<size_t>(CacheCounter::Count) +
           static_cast<size_t>(counter);
  }

  // By a Counter, a Stall, an isa::Unit or a Busy.
  u64& operator[](auto counter) { return values[index_of(counter)]; }
  u64 operator[](auto counter) const { return values[index_of(counter)]; }
  u64& of(Level level, CacheCounter counter) { return values[index_of(level, counter)]; }
  u64 of(Level level, CacheCounter counter) const { return values[index_of(level, counter)]; }
  // Throws an InputError if there is no such counter.
  u64 named(std::string_view name) const;

  Counters& operator+=(const Counters& other);
  bool operator==(const Counters&) const = default;

  static constexpr size_t kBuiltIn = static_cast<size_t>(Counter::Count) + kStallCount + isa::kUnitCount + kBusyCount +
                                     kLevelCount * static_cast<size_t>(CacheCounter::Count);
  using Values = boost::container::static_vector<u64, kBuiltIn + kMaxPolicyCounters>;
  Values values = Values(counter_table().size(), 0);
};

}  // namespace warpline::arch
