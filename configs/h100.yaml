# Each number is [measured] on an H100 by the workloads in test/silicon, [published: SOURCE] (docs/gpus.md lists the
# sources), or [assumed]. A setting that is not here has its default, which is assumed.
name: h100
description: NVIDIA H100 SXM (Hopper, 2022)
clock_mhz: 1980                     # [published: MT]
cores: 132                          # [published: HOP]
clusters: 8                         # [published: HOP]

dispatch:
  launch_overhead: 3640             # [measured] an empty kernel with warm caches, less the time that it takes here
  cold_launch_overhead: 490         # [measured] probes/empty_1x32
  scheduler: by_cluster             # [measured] contention/same_stream_*
  latency: 200                      # [assumed] it brings short blocks near their measured occupancy
  block_cycles: 1.19                # [measured] probes/empty_32768x32
  warp_cycles: 1                    # [assumed]

core:
  schedulers: 4                     # [published: JK]
  issue_width: 1                    # [published: JK]
  scheduler: greedy_then_oldest     # [assumed]
  max_warps: 64                     # [published: SIM]
  max_blocks: 32                    # [published: SIM]
  uniform_path: true                # [published: NCU]
  instruction_bytes: 16             # [measured] in ptxas's output
  guard_latency: 9                  # [measured] the stall counts in ptxas's output
  branch_latency: 5                 # [measured] likewise
  forwarding_latency: 1             # [measured] likewise
  divergence_latency: 30            # [assumed] it brings programs/hec_nqueen near its time
  barrier_latency: 14               # [measured] probes/barrier_w1
  barrier_cycles: 2                 # [measured] probes/barrier_w32
  fence_latency: 300                # [measured] probes/fence_w1

pipes:
  integer: {lanes: 64, latency: 4}                    # [measured] probes/shift
  multiply: {lanes: 64, latency: 4, shares: single}   # [measured] probes/imad
  single: {lanes: 128, latency: 4}                    # [measured] probes/ffma
  half: {lanes: 128, latency: 6, shares: single}      # [assumed]
  double: {lanes: 64, latency: 8}                     # [measured] probes/dfma
  transcendental: {lanes: 16, latency: 18}            # [measured] probes/popc, probes/sin
  tensor: {lanes: 316, latency: 17}                   # [measured] probes/mma
  uniform: {lanes: 64, latency: 6}                    # [assumed]
  special_register: {lanes: 32, latency: 20}          # [assumed]
  control: {lanes: 64, latency: 10}                   # [measured] the probes' loops

registers:
  count: 65536                      # [published: SIM]
  max_per_thread: 255               # [published: AMP]
  allocation_unit: 256              # [published: OCC]
  banks: 2                          # [published: HUE]
  reads_per_bank: 2                 # [assumed]
  collectors: 1                     # [published: HUE] none: a conflict holds up the next instruction
  operand_reuse: true               # [published: HUE]

shared:
  sizes_kib: [0, 8, 16, 32, 64, 100, 132, 164, 196, 228]  # [published: OCC]
  default_kib: 32                   # [measured] the driver's choice
  unified_with_l1: true             # [published: HOP]
  allocation_unit: 128              # [published: OCC]
  reserved_per_block: 1024          # [published: MT]
  bank_rule: paired                 # [measured] probes/banks8, probes/banks16
  latency: 24                       # [measured] probes/banks4_stride_1_w1
  pass_cycles: 1                    # [measured] probes/banks4_stride_32_w32
  replay_latency: 1                 # [measured] probes/banks4_stride_32_w1
  atomic_pass_cycles: 1             # [measured] probes/atomic_shared

tensor_rates:
  f64: 0.101                        # [published: HOP] 128 multiply-adds in each cycle of a core

warpgroup:
  present: true                     # [published: HOP]
  columns_per_cycle: 2              # [measured] hopper/probe_wgmma_rate_f16_n256
  least_cycles: 13                  # [measured] hopper/probe_wgmma_rate_f16_n16_registers
  latency: 30                       # [measured] hopper/probe_wgmma_latency_f16_n64_registers
  shared_a_latency: 10              # [measured] hopper/probe_wgmma_latency_f16_n64

mbarrier:
  cycles: 4                         # [measured] hopper/probe_mbarrier_all_256
  suspend_cycles: 7750              # [measured] hopper/probe_mbarrier_try_fails
  fence_cycles: 8                   # [measured] hopper/probe_proxy_fence_w8
  fence_latency: 12                 # [measured] hopper/probe_proxy_fence_w1

tma:
  queue: 32                         # [assumed]
  maps: 32                          # [assumed]
  latency: 12                       # [measured] hopper/probe_bulk_latency_l2_16
  load_cycles: 30                   # [measured] hopper/probe_bulk_rate_l2_128
  store_cycles: 24                  # [measured] hopper/probe_bulk_store_rate_128
  map_cycles: 6                     # [measured] hopper/probe_box_rate_l2_row16_pitch512
  request_cycles: 1                 # [measured] likewise
  load_bytes_per_cycle: 105         # [measured] hopper/probe_bulk_rate_l2_16384
  store_bytes_per_cycle: 32         # [measured] hopper/probe_bulk_store_rate_16384
  reduce_bytes_per_cycle: 25.5      # [measured] hopper/probe_bulk_add_rate_16384
  bank_cycles: 1                    # [assumed]
  read_latency: 16                  # [measured] hopper/probe_bulk_store_read_128
  written_latency: 10               # [measured] hopper/probe_bulk_store_written_128

block_clusters:
  max_blocks: 16                    # [measured] hopper/value_cluster_barrier_16
  group_cores: [18, 18, 16, 16, 16, 16, 16, 8, 2]  # [measured] it holds 66 clusters of 2, 30 of 4 and 15 of 8
  latency: 84                       # [measured] hopper/probe_remote_latency_2
  bytes_per_cycle: 20.7             # [measured] hopper/probe_remote_rally_bulk_16384
  header_cycles: 0.74               # [measured] hopper/probe_remote_loads_stride32
  barrier_latency: 78               # [measured] hopper/probe_cluster_barrier_relaxed_2_w1
  release_latency: 690              # [measured] hopper/probe_cluster_barrier_2_w1
  release_cycles: 20                # [measured] hopper/probe_cluster_barrier_2_w32

load_store:
  coalescing: sector                # [published: F2]
  queue: 8                          # [assumed]
  issue_cycles: 4                   # [measured] the stall counts in ptxas's output
  source_latency: 10                # [assumed] ptxas waits for every such read
  stack_bytes: 1600                 # [assumed] the busiest slice's share in the survey shows that frames lie apart
  instruction_cycles: 1.5           # [measured] probes/l1_stride_1_w32
  latency: 5                        # [measured] with l1.latency, probes/chase_16k
  tag_banks: 4                      # [measured] probes/l1_stride_33
  banked_data: true                 # [measured] probes/l1_stride_32
  return_bytes_per_cycle: 256       # [measured] probes/banks16_stride_0_w32
  texture_latency: 66               # [measured] probes/texture_stride_1_w1
  texture_lanes: 8                  # [measured] probes/texture_stride_1_w32
  max_outstanding: 320              # [assumed]
  constant_replay_latency: 11       # [measured] probes/constant_stride_1_w1

l1:
  size_kib: 256                     # [published: SIM]
  line_bytes: 128                   # [published: NCU]
  sector_bytes: 32                  # [published: NCU]
  ways: 16                          # [assumed]
  indexing: hashed                  # [assumed]
  latency: 28                       # [measured] probes/chase_16k
  miss_registers: 1024              # [assumed]
  requests_per_cycle: 32            # [assumed] no limit beyond load_store's
  read_bytes_per_cycle: 4096        # [assumed] likewise
  write_bytes_per_cycle: 4096       # [assumed] likewise
  write_policy: through             # [published: SIM]
  write_allocate: true              # [measured] litmus/store_then_plain
  local_write_back: false           # [measured] apps/spill_24: every local store reaches the L2
  reserved_kib: 7                   # [measured] apps/gather_wide_carveout_132, apps/gather_wide_carveout_228

constant:
  size_kib: 2                       # [published: MT]
  line_bytes: 64                    # [published: MT]
  sector_bytes: 64                  # [published: MT]
  ways: 4                           # [assumed]
  latency: 28                       # [measured] probes/constant_stride_0_w1

instruction:
  size_kib: 32                      # [measured] probes/code_8k, probes/code_64k
  sector_bytes: 128                 # [assumed]
  ways: 8                           # [assumed]
  prefetch_lines: 4                 # [measured] probes/code_64k
  requests_per_cycle: 4             # [assumed]
  read_bytes_per_cycle: 512         # [assumed]
  between_launches: keep            # [assumed]

core_link:
  latency: 32                       # [assumed] a part of the L2's measured latency
  request_bytes_per_cycle: 32       # [measured] probes/write_bandwidth_one_core
  response_bytes_per_cycle: 96      # [measured] contention/hot_table_1024_cores_1
  mask_bytes: 32                    # [measured] one core stores a scattered word every 2 cycles, a whole sector every 1
  max_outstanding: 704              # [measured] hopper/probe_bulk_rate_dram_16384 has at least 560 lines in flight
  store_buffer_lines: 20            # [measured] contention/store_keys_8192_*: 8% of stores to 256 lines merge
  store_buffer_cycles: 64           # [measured] contention/store_keys_256_run_32

cluster_constant:
  size_kib: 128                     # [published: SIM]
  sector_bytes: 128                 # [assumed]
  ways: 8                           # [assumed]
  latency: 4                        # [measured] probes/constant_16k
  prefetch_lines: 1                 # [published: MT] it fetches 256 bytes
  requests_per_cycle: 4             # [assumed]
  read_bytes_per_cycle: 512         # [assumed]

# No TLBs: probes/chase_cold_stride_2m shows no cost for a new page.

crossbar:
  latency: 51                       # [assumed] a part of the L2's measured latency
  latency_spread: 52                # [measured] contention/latency_map_*
  request_bytes_per_cycle: 350      # [measured] stores from all the cores of one cluster
  read_request_bytes: 20            # [assumed] one cluster sends at least 15.3 reads in a cycle
  mask_bytes: 32                    # [measured] as for core_link
  response_bytes_per_cycle: 512     # [measured] loads by all the cores of one cluster
  merge_limit: 4                    # [measured] contention/hot_word_1_*
  multicast: true                   # [measured] hopper/probe_unicast_4_of_96 gets 1.7 times what the ports carry
  merge_cycles: 90                  # [measured] contention/hot_word_256_apart_128
  merge_pause_cycles: 150           # [measured] contention/hot_word_*_apart_32
  merged_read_cycles: 0.39          # [measured] contention/walk_rows_32_*
  merge_cores: 18                   # [measured] apps/binary_search_cg: a whole cluster

l2:
  size_kib: 51200                   # [published: SIM]
  slices: 80                        # [published: SIM]
  partitions: 2                     # [published: MT]
  ways: 20                          # [published: SIM]
  fetch_bytes: 64                   # [measured] probes/chase_cold_stride_32
  indexing: hashed                  # [assumed]
  interleave_bytes: 256             # [measured] contention/latency_map_apart_128
  stripe_bytes: 4096                # [measured] likewise
  stripe_slices: 8                  # [measured] likewise
  latency: 56                       # [measured] probes/chase_4m
  partition_latency: 72             # [measured] probes/chase_cold_stride_128
  partition_bytes_per_cycle: 17     # [assumed] probes/write_bandwidth_all_cores needs at least 14
  miss_registers: 256               # [assumed]
  requests_per_cycle: 0.86          # [measured] one in each cycle of the L2's clock
  read_bytes_per_cycle: 55          # [measured] 64 in each
  write_bytes_per_cycle: 27.5       # [measured] 32 in each
  partial_write_cycles: 0.7         # [measured] apps/transpose_naive, apps/strided_write_8
  partial_sector_cycles: 0.58       # [assumed] the time to read a sector; the survey's ragged spills need some
  atomic_cycles: 2                  # [measured] probes/atomic_global
  writes_make_copies: true          # [measured] runtime_timing.txt: after a set, three reads in four hit nearby
  rewrite_cycles: 5                 # [measured] contention/store_keys_8192_*
  fill_on_write_back: true          # [measured] contention/store_stream_*_step_2
  partial_ways: 3                   # [measured] likewise: about 7 MiB stay partly written
  dirty_ways: 8                     # [measured] contention/store_stream_*_step_1: about 21 MiB stay dirty
  write_queue_cycles: 32            # [assumed] survey kernels that both read and write need the overlap
  caches_transfers: true            # [measured] runtime_timing.txt

dram:
  size_mib: 81920                   # [assumed] sold as 80 GB
  channels: 80                      # [published: JK] five stacks of 16
  gigabytes_per_second: 3352        # [published: JK]
  burst_bytes: 64                   # [assumed]
  banks: 64                         # [assumed]
  row_bytes: 1024                   # [assumed]
  queue: 64                         # [assumed]
  latency: 255                      # [measured] probes/chase_cold_stride_128

host:
  bus_gigabytes_per_second: 55.4      # [measured] transfers() in test/cuda/streams.cu: copies of pinned memory
  pageable_gigabytes_per_second: 12   # [measured] likewise: between 13.7 at 1 MiB and 10.4 at 32 MiB
  bus_latency_ns: 980                 # [measured] a load from pinned memory takes 2153 cycles
  copy_latency_ns: 1500               # [measured] likewise, beside submit_ns
  submit_ns: 3000                     # [measured] four kernels in four streams
  event_ns: 1280                      # [measured] two events with nothing between

# scripts/fit-energy fits the measured ones to the board's power.
energy:
  idle_watts: 125                   # [measured] with the GPU awake and idle
  clock_pj: 5530                    # [measured]
  warps_pj: 1.58                    # [measured]
  issue_pj: 99                      # [measured]
  lanes_pj: 3.06                    # [measured]
  registers_pj: 80.6                # [measured]
  single_pj: 0                      # [measured]
  double_pj: 3.09                   # [measured]
  transcendental_pj: 2110           # [measured]
  tensor_pj: 300                    # [assumed] no record uses them: 0.3 pJ for each of 1,024 operations
  shared_pj: 1140                   # [measured]
  l1_pj: 79.4                       # [measured]
  l1_fill_pj: 50.8                  # [measured]
  requests_pj: 539                  # [measured]
  interconnect_pj: 9.8              # [measured]
  l2_pj: 376                        # [measured]
  l2_read_pj: 479                   # [measured]
  l2_write_pj: 343                  # [measured]
  dram_pj: 38.5                     # [measured]
  dram_row_pj: 1720                 # [measured]
