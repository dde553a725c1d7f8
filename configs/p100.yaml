# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here has its default, which is assumed.
name: p100
description: NVIDIA Tesla P100 (Pascal, 2016)
compute_capability: 6.0             # [published: AMP]
clock_mhz: 1480                     # [published: AMP]
cores: 56                           # [published: AMP]
clusters: 6                         # [published: JK]

dispatch: {launch_overhead: 3000, latency: 64, block_cycles: 2, warp_cycles: 1}  # [assumed]

core:
  schedulers: 2                     # [published: JK]
  issue_width: 2                    # [published: JK]
  max_warps: 64                     # [published: AMP]
  max_blocks: 32                    # [published: AMP]
  independent_threads: false        # [assumed] it came with Volta
  instruction_bytes: 8              # [assumed]
  guard_latency: 7                  # [assumed]
  branch_latency: 5                 # [assumed]
  barrier_latency: 16               # [assumed]
  fence_latency: 200                # [assumed]

pipes:
  single: {lanes: 64, latency: 6}                       # [assumed] the lanes are JK's
  integer: {lanes: 64, latency: 6, shares: single}      # [assumed]
  multiply: {lanes: 21.3, latency: 18, shares: single}  # [assumed] three 16-bit products
  half: {lanes: 64, latency: 6, shares: single}         # [assumed]
  double: {lanes: 32, latency: 8}                       # [assumed] the lanes are JK's
  transcendental: {lanes: 16, latency: 14}              # [assumed] likewise
  tensor: {lanes: 32, latency: 24, shares: single}      # [assumed] none: at the rate of the f16 lanes
  special_register: {lanes: 16, latency: 25}            # [assumed]
  control: {lanes: 32, latency: 12}                     # [assumed]

registers:
  count: 65536                      # [published: AMP]
  max_per_thread: 255               # [published: AMP]
  allocation_unit: 256              # [published: OCC]
  banks: 4                          # [assumed]
  collectors: 2                     # [assumed]
  operand_reuse: true               # [assumed]

shared:
  sizes_kib: [64]                   # [published: PG]
  unified_with_l1: false            # [published: PG]
  max_per_block_kib: 48             # [assumed]
  allocation_unit: 256              # [published: OCC]
  latency: 24                       # [assumed]
  atomic_pass_cycles: 2             # [assumed]

load_store:
  coalescing: sector                # [published: F2]
  instruction_cycles: 2             # [assumed]
  latency: 12                       # [assumed] 82 with l1.latency
  return_bytes_per_cycle: 128       # [assumed]
  texture_latency: 30               # [assumed]
  texture_lanes: 4                  # [assumed]

l1:
  size_kib: 24                      # [published: PG] it holds textures too
  line_bytes: 128                   # [published: F2]
  sector_bytes: 32                  # [published: F2]
  ways: 48                          # [assumed]
  latency: 70                       # [assumed]
  miss_registers: 256               # [assumed]
  read_bytes_per_cycle: 64          # [assumed]
  write_bytes_per_cycle: 64         # [assumed]
  write_policy: evict               # [assumed]
  caches_global_loads: true         # [assumed]
  local_write_back: false           # [assumed]

constant: {size_kib: 2, line_bytes: 64, sector_bytes: 64, latency: 23}  # [assumed]
instruction: {size_kib: 8, sector_bytes: 128, prefetch_lines: 4, requests_per_cycle: 2, between_launches: keep}  # [assumed]
cluster_constant: {size_kib: 128, sector_bytes: 128, ways: 8, latency: 42, requests_per_cycle: 2}  # [assumed]

core_link: {latency: 16, request_bytes_per_cycle: 32, response_bytes_per_cycle: 32}  # [assumed]
crossbar: {latency: 40, request_bytes_per_cycle: 192, response_bytes_per_cycle: 256}  # [assumed]
tlb1: {entries: 16, page_kib: 2048, miss_latency: 9}     # [assumed]
tlb2: {entries: 64, page_kib: 32768, miss_latency: 110}  # [assumed]

l2:
  size_kib: 4096                    # [published: SIM]
  slices: 32                        # [published: SIM]
  ways: 16                          # [published: SIM]
  indexing: hashed                  # [assumed]
  interleave_bytes: 512             # [assumed]
  latency: 48                       # [assumed] about 234 from the core
  miss_registers: 256               # [assumed]
  read_bytes_per_cycle: 32          # [assumed]
  write_bytes_per_cycle: 32         # [assumed]
  caches_transfers: true            # [assumed] as on the H100

dram:
  size_mib: 16384                   # [assumed]
  channels: 32                      # [published: JK] 4096 bits, taken as channels of 128
  gigabytes_per_second: 732         # [published: JK]
  banks: 32                         # [assumed]
  row_bytes: 1024                   # [assumed]
  queue: 64                         # [assumed]
  latency: 176                      # [assumed] the V100's
