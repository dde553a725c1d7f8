# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here has its default, which is assumed.
name: k40
description: NVIDIA Tesla K40 (Kepler, 2013)
compute_capability: 3.5             # [published: PG3]
clock_mhz: 745                      # [assumed]
cores: 15                           # [published: JK]
clusters: 5                         # [assumed]

dispatch: {launch_overhead: 2000, latency: 64, block_cycles: 2, warp_cycles: 1}  # [assumed]

core:
  schedulers: 4                     # [published: JK]
  issue_width: 2                    # [published: JK]
  max_warps: 64                     # [published: PG4]
  max_blocks: 16                    # [published: PG4]
  independent_threads: false        # [assumed] it came with Volta
  instruction_bytes: 8              # [assumed]
  branch_latency: 2                 # [assumed]
  barrier_latency: 20               # [assumed]
  fence_latency: 100                # [assumed]

pipes:
  single: {lanes: 192, latency: 9}                   # [assumed] the lanes are JK's
  integer: {lanes: 160, latency: 9, shares: single}  # [assumed]
  multiply: {lanes: 32, latency: 9, shares: single}  # [assumed]
  half: {lanes: 32, latency: 18, shares: single}     # [assumed] the chip has none
  double: {lanes: 64, latency: 10}                   # [assumed] the lanes are JK's
  transcendental: {lanes: 32, latency: 18}           # [assumed] likewise
  tensor: {lanes: 48, latency: 36, shares: single}   # [assumed] none: at the rate of the f32 lanes
  special_register: {lanes: 32, latency: 20}         # [assumed]
  control: {lanes: 64, latency: 14}                  # [assumed]

registers:
  count: 65536                      # [published: PG4]
  max_per_thread: 255               # [published: OCC]
  allocation_unit: 256              # [published: OCC]
  banks: 4                          # [assumed]
  collectors: 4                     # [assumed]

shared:
  sizes_kib: [16, 32, 48]           # [published: PG4]
  default_kib: 48                   # [published: PG4]
  unified_with_l1: true             # [published: PG4]
  allocation_unit: 256              # [published: OCC]
  banks: 32                         # [published: PG4]
  bank_bytes: 8                     # [published: PG4] in the default, four-byte mode
  latency: 26                       # [assumed]
  atomic_pass_cycles: 16            # [assumed] a lock-and-retry loop

load_store:
  coalescing: split_warp            # [published: PG4]
  latency: 5                        # [assumed] 35 with l1.latency
  return_bytes_per_cycle: 256       # [assumed]
  texture_latency: 80               # [assumed] 110 with texture.latency
  texture_lanes: 16                 # [assumed]
  read_only_through_texture: true   # [published: PG3]

l1:
  size_kib: 64                      # [published: PG4]
  line_bytes: 128                   # [published: PG4]
  sector_bytes: 128                 # [published: PG4] a miss fetches the whole line
  ways: 4                           # [assumed]
  latency: 30                       # [assumed]
  miss_registers: 128               # [assumed]
  write_policy: evict               # [assumed]
  caches_global_loads: false        # [published: PG3] a load must ask with .ca
  local_write_back: true            # [assumed]

texture:
  size_kib: 48                      # [published: PG3]
  ways: 24                          # [assumed]
  latency: 30                       # [assumed]
  miss_registers: 256               # [assumed]
  requests_per_cycle: 4             # [assumed]

constant: {size_kib: 2, line_bytes: 64, sector_bytes: 64, latency: 29}  # [assumed]
instruction: {size_kib: 8, sector_bytes: 128, prefetch_lines: 2, requests_per_cycle: 4, between_launches: keep}  # [assumed]
cluster_constant: {size_kib: 32, sector_bytes: 128, ways: 8, latency: 1}  # [assumed]

core_link: {latency: 32, request_bytes_per_cycle: 32, response_bytes_per_cycle: 64, max_outstanding: 512}  # [assumed]
crossbar: {latency: 32, request_bytes_per_cycle: 96, response_bytes_per_cycle: 192}  # [assumed]
tlb1: {entries: 16, page_kib: 128, miss_latency: 9}    # [assumed]
tlb2: {entries: 64, page_kib: 2048, miss_latency: 55}  # [assumed]

l2:
  size_kib: 1536                    # [published: SIM]
  slices: 24                        # [published: SIM]
  ways: 16                          # [published: SIM]
  indexing: hashed                  # [assumed]
  latency: 45                       # [assumed] about 200 from the core
  miss_registers: 128               # [assumed]
  read_bytes_per_cycle: 32          # [assumed]
  write_bytes_per_cycle: 32         # [assumed]
  atomic_cycles: 1                  # [assumed]
  caches_transfers: true            # [assumed] as on the H100

dram:
  size_mib: 12288                   # [assumed]
  channels: 6                       # [assumed]
  gigabytes_per_second: 288         # [assumed]
  queue: 64                         # [assumed]
  latency: 112                      # [assumed] 340 from the core
