# Each number is [published: SOURCE] (docs/gpus.md lists the sources) or [assumed]; none was measured on this chip.
# A setting that is not here has its default, which is assumed.
name: gtx280
description: NVIDIA GeForce GTX 280 (Tesla GT200, 2008)
compute_capability: 1.3             # [published: PG4]
clock_mhz: 1296                     # [assumed] the shader clock
cores: 30                           # [published: SIM]
clusters: 10                        # [published: SIM]

dispatch: {launch_overhead: 3000, latency: 64, block_cycles: 8, warp_cycles: 4}  # [assumed]

core:
  schedulers: 1                     # [published: JK]
  issue_width: 1                    # [published: JK]
  scheduler: loose_round_robin      # [assumed]
  max_warps: 32                     # [published: PG4]
  max_blocks: 8                     # [published: PG4]
  max_threads_per_block: 512        # [published: PG4]
  independent_threads: false        # [assumed] it came with Volta
  instruction_bytes: 8              # [assumed]
  branch_latency: 4                 # [assumed]
  barrier_latency: 32               # [assumed]
  barrier_cycles: 4                 # [assumed]
  fence_latency: 200                # [assumed]

pipes:
  single: {lanes: 8, latency: 24}                    # [assumed] the lanes are JK's
  integer: {lanes: 8, latency: 24, shares: single}   # [assumed]
  multiply: {lanes: 2, latency: 96, shares: single}  # [assumed] made of 24-bit products
  half: {lanes: 4, latency: 24, shares: single}      # [assumed] the chip has none
  double: {lanes: 1, latency: 48}                    # [assumed] the lane is JK's
  transcendental: {lanes: 2, latency: 40}            # [assumed] likewise
  tensor: {lanes: 2, latency: 96, shares: single}    # [assumed] none: at the rate of the f32 lanes
  special_register: {lanes: 8, latency: 24}          # [assumed]
  control: {lanes: 8, latency: 32}                   # [assumed]

registers:
  count: 16384                      # [published: PG4]
  max_per_thread: 124               # [assumed]
  allocation_unit: 64               # [assumed] the chip rounds a whole block up to 512
  banks: 4                          # [assumed]
  collectors: 4                     # [assumed]

shared:
  sizes_kib: [16]                   # [published: PG4]
  allocation_unit: 512              # [assumed]
  banks: 16                         # [published: PG4]
  bank_rule: single_broadcast       # [published: PG4]
  latency: 37                       # [assumed]
  pass_cycles: 2                    # [published: PG4]
  atomic_pass_cycles: 32            # [assumed] a lock-and-retry loop
  shuffle_cycles: 8                 # [assumed] none: a store and a load

load_store:
  coalescing: half_warp             # [published: PG4]
  instruction_cycles: 4             # [assumed]
  latency: 204                      # [assumed] 440 from DRAM
  return_bytes_per_cycle: 32        # [assumed]
  texture_latency: 215              # [assumed]
  texture_lanes: 1.24               # [assumed] eight units for three cores, at 602 MHz

l1: {size_kib: 0}                   # [published: PG4]

texture:
  shared_by: 3                      # [published: SIM]
  size_kib: 24                      # [assumed]
  line_bytes: 32                    # [assumed]
  ways: 20                          # [assumed]
  latency: 30                       # [assumed]
  miss_registers: 256               # [assumed]
  requests_per_cycle: 3.7           # [assumed]
  read_bytes_per_cycle: 119         # [assumed]

constant: {size_kib: 2, line_bytes: 64, sector_bytes: 64, latency: 7}  # [assumed]
instruction: {size_kib: 4, sector_bytes: 128, prefetch_lines: 2, between_launches: keep}  # [assumed]
cluster_constant: {size_kib: 8, sector_bytes: 128, latency: 44}  # [assumed]

core_link: {latency: 16, request_bytes_per_cycle: 16, response_bytes_per_cycle: 16, max_outstanding: 384}  # [assumed]
crossbar: {latency: 48, request_bytes_per_cycle: 16, response_bytes_per_cycle: 16}  # [assumed]
tlb1: {entries: 16, page_kib: 512, miss_latency: 50}   # [assumed]
tlb2: {entries: 64, page_kib: 512, miss_latency: 200}  # [assumed]

l2:
  texture_only: true                # [published: SIM]
  size_kib: 256                     # [published: SIM]
  slices: 8                         # [published: SIM]
  ways: 8                           # [published: SIM]
  line_bytes: 128                   # [assumed] SIM has 256, which is beyond the model
  latency: 22                       # [assumed]
  miss_registers: 128               # [assumed]
  requests_per_cycle: 0.5           # [assumed]
  read_bytes_per_cycle: 16          # [assumed]
  write_bytes_per_cycle: 16         # [assumed]
  atomic_cycles: 40                 # [assumed]

dram:
  size_mib: 1024                    # [assumed]
  channels: 8                       # [published: IX]
  gigabytes_per_second: 141         # [published: IX]
  banks: 8                          # [assumed]
  latency: 75                       # [assumed]

host: {bus_gigabytes_per_second: 6, copy_engines: 1}  # [assumed] PCIe 2.0
