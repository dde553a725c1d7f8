// A GPU as data. arch/settings.cpp gives each member its name, range and meaning; times are in core cycles.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "arch/engine/cycle.h"
#include "isa/compile.h"

namespace warpline::arch {

constexpr u32 kSectorBytes = 32;
constexpr u32 kMaxLineBytes = 128;

enum class Level : u8 { L1, Texture, Constant, Instruction, ClusterConstant, Mid, L2, L3, Attribute, Colour, Depth };
constexpr size_t kLevelCount = static_cast<size_t>(Level::Depth) + 1;
// These serve the fixed units of a GPU that draws, not its cores.
constexpr bool is_for_graphics(Level level) { return level >= Level::Attribute; }
// As in GPU files and counters.
constexpr std::array<std::string_view, kLevelCount> kLevelNames{
    "l1", "texture", "constant", "instruction", "cluster_constant", "mid", "l2", "l3", "attribute", "colour", "depth"};
constexpr std::string_view name_of(Level level) { return kLevelNames[static_cast<size_t>(level)]; }

struct CacheConfig {
  u32 size_kib = 0;  // of one instance, but for l2 and l3 of the whole level; 0: there is none
  u32 line_bytes = 128;
  u32 sector_bytes = 32;
  u32 fetch_bytes = 32;
  u32 ways = 4;
  u32 shared_by = 1;
  u32 latency = 20;
  u32 miss_registers = 64;
  u32 prefetch_lines = 0;
  double requests_per_cycle = 1;
  double read_bytes_per_cycle = 128;
  double write_bytes_per_cycle = 128;
  std::string replacement = "lru";
  std::string indexing = "modulo";
  std::string write_policy = "through";
  bool write_allocate = false;
  bool fill_on_write = false;
  bool merges_misses = true;
  std::string between_launches = "invalidate";
};

struct L1Config : CacheConfig {
  u32 reserved_kib = 0;
  bool caches_global_loads = true;
  bool local_write_back = true;
  u32 capacity_kib = 0;
  std::string bypass = "none";
  std::string prefetcher = "none";
};

struct L2Config : CacheConfig {
  u32 slices = 1;
  u32 interleave_bytes = 256;
  std::string slice_indexing = "hashed";
  u32 partitions = 1;
  u32 partition_latency = 80;
  double partition_bytes_per_cycle = 32;
  double atomic_cycles = 2;
  double partial_write_cycles = 0;
  double partial_sector_cycles = 0;
  bool texture_only = false;
  u32 partition_credits = 256;
  u32 stripe_bytes = 4096;
  u32 stripe_slices = 1;
  bool writes_make_copies = false;
  double rewrite_cycles = 0;
  bool fill_on_write_back = false;
  u32 dirty_ways = 64;
  u32 partial_ways = 64;
  bool caches_transfers = false;
  u32 write_queue_cycles = 0;
  std::string prefetcher = "none";
};

struct PipeConfig {
  double lanes = 32;
  u32 latency = 4;
  std::string shares = "none";
};

// The units before Unit::Shared are pipes of a scheduler; the rest are reached through the load/store unit.
constexpr size_t kPipeCount = static_cast<size_t>(isa::Unit::Shared);
constexpr std::array<std::string_view, kPipeCount> kPipeNames{"integer",          "multiply",       "single", "half",
                                                              "double",           "transcendental", "tensor", "uniform",
                                                              "special_register", "control"};

struct CoreConfig {
  u32 schedulers = 1;
  u32 issue_width = 1;
  std::string scheduler = "greedy_then_oldest";
  u32 active_waves = 4;
  u32 warps_per_wave = 1;
  u32 max_warps = 64;
  u32 max_blocks = 16;
  u32 max_threads_per_block = 1024;
  u32 max_block_z = 64;
  bool independent_threads = true;
  bool uniform_path = false;
  bool scalar_loads = false;
  u32 instruction_bytes = 8;
  u32 guard_latency = 0;
  u32 forwarding_latency = 0;
  u32 branch_latency = 1;
  u32 divergence_latency = 0;
  u32 barrier_latency = 16;
  double barrier_cycles = 1;
  u32 fence_latency = 0;
};

struct RegisterFileConfig {
  u32 count = 65536;
  u32 max_per_thread = 255;
  u32 allocation_unit = 256;
  u32 banks = 4;
  u32 reads_per_bank = 1;
  u32 collectors = 4;
  bool operand_reuse = false;
};

struct SharedMemoryConfig {
  std::vector<u32> sizes_kib{48};
  u32 default_kib = 0;
  bool unified_with_l1 = false;
  u32 max_per_block_kib = 1024;
  u32 max_static_kib = 48;
  u32 allocation_unit = 256;
  u32 reserved_per_block = 0;
  u32 banks = 32;
  u32 bank_bytes = 4;
  std::string bank_rule = "broadcast";
  u32 latency = 24;
  double pass_cycles = 1;
  u32 replay_latency = 0;
  double atomic_pass_cycles = 1;
  double shuffle_cycles = 1;
};

// Multiply-adds of each type, as a multiple of those of f16 that the tensor pipe does.
struct TensorRates {
  double bf16 = 1, tf32 = 0.5, f64 = 0.0625, fp8 = 2, int8 = 2, int4 = 4, bit = 16;
};

struct WarpgroupConfig {
  bool present = false;
  double columns_per_cycle = 2;
  double least_cycles = 13;
  u32 latency = 28;
  u32 shared_a_latency = 10;
};

struct MbarrierConfig {
  double cycles = 1;
  u32 suspend_cycles = 0;
  double fence_cycles = 1;
  u32 fence_latency = 24;
};

struct TmaConfig {
  u32 queue = 0;
  u32 maps = 32;
  u32 latency = 20;
  double load_cycles = 30;
  double store_cycles = 24;
  double map_cycles = 6;
  double request_cycles = 1;
  double load_bytes_per_cycle = 105;
  double store_bytes_per_cycle = 32;
  double reduce_bytes_per_cycle = 25.5;
  double bank_cycles = 1;
  u32 read_latency = 16;
  u32 written_latency = 15;
};

struct BlockClusterConfig {
  u32 max_blocks = 0;
  std::vector<u32> group_cores{16};
  u32 latency = 80;
  double bytes_per_cycle = 20;
  double header_cycles = 1;
  u32 barrier_latency = 60;
  u32 release_latency = 600;
  double release_cycles = 20;
};

struct LoadStoreConfig {
  std::string coalescing = "sector";
  u32 queue = 8;
  u32 issue_cycles = 1;
  u32 source_latency = 0;
  u32 stack_bytes = 0;
  double instruction_cycles = 1;
  u32 latency = 4;
  u32 max_outstanding = 256;
  u32 constant_replay_latency = 2;
  u32 tag_banks = 1;
  bool banked_data = false;
  double return_bytes_per_cycle = 128;
  u32 texture_latency = 60;
  double texture_lanes = 4;
  bool read_only_through_texture = false;
};

struct LinkConfig {
  u32 latency = 32;
  double request_bytes_per_cycle = 32;
  double response_bytes_per_cycle = 32;
  u32 read_request_bytes = 32;
  u32 mask_bytes = 0;
};

struct CoreLinkConfig : LinkConfig {
  u32 max_outstanding = 256;
  u32 store_buffer_lines = 0;
  u32 store_buffer_cycles = 64;
};

struct CrossbarConfig : LinkConfig {
  u32 latency_spread = 0;
  std::string arbitration = "oldest";
  u32 merge_limit = 1;
  bool multicast = false;
  u32 merge_cycles = 100;
  u32 merge_cores = 1;
  u32 merge_pause_cycles = 0;
  double merged_read_cycles = 0;
};

struct TlbConfig {
  u32 entries = 0;
  u32 page_kib = 2048;
  u32 miss_latency = 100;
};

struct DramConfig {
  u32 size_mib = 48 << 10;
  u32 channels = 1;
  double gigabytes_per_second = 100;
  u32 burst_bytes = 32;
  u32 banks = 16;
  u32 row_bytes = 2048;
  u32 queue = 32;
  std::string scheduler = "fr_fcfs";
  u32 latency = 150;
  double activate_ns = 14;
  double precharge_ns = 14;
  double row_cycle_ns = 45;
  double turnaround_ns = 6;
  double refresh_interval_ns = 3900;
  double refresh_ns = 200;
};

struct DataShareConfig {
  u32 size_kib = 0;
  u32 latency = 30;
  double lanes = 32;
};

struct CpuConfig {
  double gigabytes_per_second = 0;
  u32 footprint_kib = 4096;
};

struct HostConfig {
  double bus_gigabytes_per_second = 12;
  double pageable_gigabytes_per_second = 12;
  double bus_latency_ns = 980;
  u32 copy_engines = 2;
  double copy_latency_ns = 1500;
  double submit_ns = 3000;
  double event_ns = 1280;
};

struct DispatchConfig {
  u32 launch_overhead = 3000;
  u32 cold_launch_overhead = 0;
  u32 latency = 64;
  double block_cycles = 1;
  double warp_cycles = 1;
  bool preloads = true;
  std::string scheduler = "round_robin";
};

// Lines of PTX that are timed as if they were better written.
struct IdealConfig {
  std::vector<u32> conflict_free_lines, coalesced_lines;
};

struct VertexConfig {
  u32 fifo = 32;
  u32 batch_vertices = 32;
  u32 batch_triangles = 32;
  u32 queue = 4096;
};

struct RasterConfig {
  u32 units = 1;
  double triangles_per_cycle = 1;
  double pixels_per_cycle = 16;
  bool early_depth = true;
  bool coarse_depth = true;
};

struct RopConfig {
  u32 units = 1;
  double pixels_per_cycle = 4;
  u32 queue = 256;
  bool around_l2 = false;
  bool flushes_after_pass = false;
};

struct TileConfig {
  u32 side = 16;
  u32 bits_per_pixel = 256;
  u32 memory_kib = 16;
  double triangles_per_cycle = 0.5;
};

constexpr size_t kEnergyUnitCount = 19;

struct EnergyConfig {
  double idle_watts = 0;
  std::array<double, kEnergyUnitCount> picojoules{};  // see arch/energy.h
};

struct GpuConfig {
  std::string name = "custom";
  std::string description;
  double compute_capability = 9.0;
  double clock_mhz = 1000;
  u32 cores = 1;
  u32 clusters = 1;
  std::string interconnect = "crossbar";
  DispatchConfig dispatch;
  CoreConfig core;
  std::array<PipeConfig, kPipeCount> pipes;
  RegisterFileConfig registers;
  SharedMemoryConfig shared;
  TensorRates tensor_rates;
  WarpgroupConfig warpgroup;
  MbarrierConfig mbarrier;
  TmaConfig tma;
  BlockClusterConfig block_clusters;
  LoadStoreConfig load_store;
  L1Config l1;  // if unified, `size_kib` includes shared memory
  CacheConfig texture, constant;
  CacheConfig instruction{.latency = 0};  // fetching runs ahead of issue, which hides the time of a hit
  CoreLinkConfig core_link;
  CacheConfig cluster_constant, mid;
  TlbConfig tlb1, tlb2;
  CrossbarConfig crossbar;
  L2Config l2{{.size_kib = 256, .write_policy = "back", .write_allocate = true, .between_launches = "keep"}};
  CacheConfig l3{.write_policy = "back", .write_allocate = true, .between_launches = "keep"};
  DataShareConfig gds;
  CpuConfig cpu;
  HostConfig host;
  IdealConfig ideal;
  DramConfig dram;
  std::string renderer = "none";
  VertexConfig vertex;
  RasterConfig raster;
  RopConfig rop;
  TileConfig tile;
  CacheConfig attribute;
  CacheConfig colour{.write_policy = "back", .write_allocate = true}, depth = colour;
  EnergyConfig energy;
  // Those that policies declare, by path. One that is missing has its default.
  using PolicyValue = std::variant<u32, double, bool>;
  std::map<std::string, PolicyValue> policy_settings;

  const CacheConfig& cache(Level level) const {
    return *std::array<const CacheConfig*, kLevelCount>{&l1,   &texture, &constant, &instruction, &cluster_constant,
                                                        &mid,  &l2,      &l3,       &attribute,   &colour,
                                                        &depth}[static_cast<size_t>(level)];
  }
  // How many cores use one instance of a level.
  double cores_sharing(Level level) const;
  // The cores that share any first-level cache.
  u32 cores_per_group() const;
  // Groups of cores are dealt to the clusters in turn.
  u32 cluster_of(u32 core) const { return core / cores_per_group() % clusters; }
  isa::Target target() const;

  bool draws() const { return renderer != "none"; }
  bool is_tiled() const { return renderer == "tiled"; }
  u32 back_ends() const { return is_tiled() ? cores : rop.units; }
  // The fixed units have links of their own, numbered as if each led to one more group of cores.
  u32 graphics_links() const { return draws() ? 1 + back_ends() : 0; }
  u32 graphics_requester(u32 link) const { return round_up(cores, cores_per_group()) + link * cores_per_group(); }
  u32 requesters() const { return graphics_requester(graphics_links()); }
};

}  // namespace warpline::arch
